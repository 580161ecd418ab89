package wat

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// A placedCustom is a custom section in the gap that follows its After.
type placedCustom struct {
	wasm.Custom
	slot slot
}

// A slot orders the custom sections within one gap.
type slot uint8

const (
	afterPrevious slot = iota
	generated          // names and branch hints
	beforeNext
)

// custom consumes (@custom "name" placement? "content"...).
func (p *parser) custom() {
	p.EnterAnnotation()
	if p.Kind != lex.String {
		p.Fail("@custom annotation: missing section name")
	}
	if !utf8.Valid(p.StringValue()) {
		p.Fail("@custom annotation: malformed UTF-8 encoding")
	}
	custom := placedCustom{wasm.Custom{Name: p.Name(), After: wasm.SectionData}, beforeNext}
	if p.Kind == lex.Open {
		custom.After, custom.slot = p.customPlacement()
	}
	if custom.Bytes = p.Strings(); p.Kind != lex.Close {
		p.Fail("@custom annotation: unexpected token %s, expected a string or )", lex.Excerpt(p.Text()))
	}
	p.Next()
	p.customs = append(p.customs, custom)
}

func (p *parser) customPlacement() (after uint8, s slot) {
	before := p.AcceptList("before")
	if !before && !p.AcceptList("after") {
		p.Fail("@custom annotation: malformed placement, expected (before ...) or (after ...)")
	}
	switch rank := slices.IndexFunc(placeKeywords, p.Is); {
	case before && rank == 0:
		after, s = wasm.SectionCustom, afterPrevious
	case before && rank > 0:
		after, s = sectionOfRank(rank-1), beforeNext
	case !before && rank > 0:
		after, s = sectionOfRank(rank), afterPrevious
	case !before && p.Is("last"):
		after, s = wasm.SectionData, beforeNext
	default:
		p.Fail("@custom annotation: malformed section kind, expected one such as func or code")
	}
	p.Next()
	p.CloseList()
	return after, s
}

func sectionOfRank(rank int) uint8 {
	if rank == 0 {
		return wasm.SectionCustom
	}
	return wasm.SectionOrder[rank-1]
}

// placeCustoms gives the module its custom sections, in their final order.
func (p *parser) placeCustoms() {
	generate := func(name string, content []byte, after uint8) {
		p.customs = append(p.customs, placedCustom{wasm.Custom{Name: name, Bytes: content, After: after}, generated})
	}
	if len(p.hints) > 0 {
		generate(binary.BranchHintSection, binary.EncodeBranchHints(p.hints), wasm.SectionDataCount)
	}
	for s, names := range flatNames(&p.names) {
		*names = p.scopes[s].names
	}
	explicit := slices.ContainsFunc(p.customs, func(c placedCustom) bool { return c.Name == binary.NameSection })
	if content := binary.EncodeNames(&p.names); len(content) > 0 && !explicit {
		generate(binary.NameSection, content, wasm.SectionData)
	}
	slices.SortStableFunc(p.customs, func(a, b placedCustom) int {
		return cmp.Or(cmp.Compare(wasm.SectionRank(a.After), wasm.SectionRank(b.After)), cmp.Compare(a.slot, b.slot))
	})
	for _, custom := range p.customs {
		p.module.Customs = append(p.module.Customs, custom.Custom)
	}
}

// branchHint consumes the annotation before an instruction.
func (p *parser) branchHint() origin {
	const problem = "@" + hintAnnotation + " annotation: "
	if !p.IsAnnotation(hintAnnotation) {
		p.Unexpected(anInstruction)
	}
	if !p.inFunction {
		p.Fail(problem + "not in a function")
	}
	p.EnterAnnotation()
	at := p.Start
	hint := string(p.Strings())
	if hint != "\x00" && hint != "\x01" {
		p.FailAt(at, problem+`invalid hint, expected "\00" or "\01"`)
	}
	if p.CloseList(); p.IsAnnotation(hintAnnotation) {
		p.Fail(problem + "duplicate annotation")
	}
	return origin{hinted: true, likely: hint == "\x01"}
}

// keepHints files the hints of the body just read, counted from its locals.
func (p *parser) keepHints(index uint32, f *wasm.Func) {
	if len(p.bodyHints) == 0 {
		return
	}
	base := uint32(len(binary.AppendLocals(nil, f.Locals)))
	hints := make(map[uint32]bool, len(p.bodyHints))
	for offset, likely := range p.bodyHints {
		hints[base+offset] = likely
	}
	put(&p.hints, index, hints)
	p.bodyHints = nil
}
