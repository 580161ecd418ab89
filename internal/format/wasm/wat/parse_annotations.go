package wat

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// A placedCustom is a custom section with its place. Its After selects a gap between two standard
// sections, and its slot orders it among the other custom sections in that gap.
type placedCustom struct {
	wasm.Custom
	slot slot
}

// A slot is a part of the gap between two standard sections.
type slot uint8

const (
	afterPrevious slot = iota // for (after ...)
	generated                 // for the name section and branch hints
	beforeNext                // for (before ...)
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
	custom.Bytes = p.Strings()
	if p.Kind != lex.Close {
		p.Fail("@custom annotation: unexpected token %s, expected a string or )", lex.Excerpt(p.Text()))
	}
	p.Next()
	p.customs = append(p.customs, custom)
}

// customPlacement consumes a placement such as (before func) or (after last).
func (p *parser) customPlacement() (after uint8, s slot) {
	before := p.AcceptList("before")
	if !before && !p.AcceptList("after") {
		p.Fail("@custom annotation: malformed placement, expected (before ...) or (after ...)")
	}
	rank := slices.IndexFunc(placeKeywords, p.Is) // 0 for "first", and -1 for no section
	switch {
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

// sectionOfRank is the inverse of wasm.SectionRank.
func sectionOfRank(rank int) uint8 {
	if rank == 0 {
		return wasm.SectionCustom
	}
	return wasm.SectionOrder[rank-1]
}

// placeCustoms generates the sections for branch hints and names, and gives the module all its
// custom sections in their final order.
func (p *parser) placeCustoms() {
	if len(p.hints) > 0 {
		p.addGenerated(binary.BranchHintSection, binary.EncodeBranchHints(p.hints), wasm.SectionDataCount)
	}
	p.generateNameSection()
	slices.SortStableFunc(p.customs, func(a, b placedCustom) int {
		byGap := cmp.Compare(wasm.SectionRank(a.After), wasm.SectionRank(b.After))
		return cmp.Or(byGap, cmp.Compare(a.slot, b.slot))
	})
	for _, custom := range p.customs {
		p.module.Customs = append(p.module.Customs, custom.Custom)
	}
}

// generateNameSection adds a name section, unless there are no names or the text gives one itself.
func (p *parser) generateNameSection() {
	if slices.ContainsFunc(p.customs, func(c placedCustom) bool { return c.Name == binary.NameSection }) {
		return
	}
	for s, names := range namesBySpace(&p.names) {
		*names = p.scopes[s].names
	}
	if content := binary.EncodeNames(&p.names); len(content) > 0 {
		p.addGenerated(binary.NameSection, content, wasm.SectionData)
	}
}

func (p *parser) addGenerated(name string, content []byte, after uint8) {
	custom := wasm.Custom{Name: name, Bytes: content, After: after}
	p.customs = append(p.customs, placedCustom{Custom: custom, slot: generated})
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
	p.CloseList()
	if p.IsAnnotation(hintAnnotation) {
		p.Fail(problem + "duplicate annotation")
	}
	return origin{hinted: true, likely: hint == "\x01"}
}

// keepHints moves the hints of the body just parsed to p.hints. Offsets there count from the start
// of the function's local declarations, as they do in the section.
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
