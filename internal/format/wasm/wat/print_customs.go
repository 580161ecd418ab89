package wat

import (
	"bytes"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// findHints prepares to print branch hints as annotations, which unlike the section's bytes stay
// right when the code is edited. Hints are found by their offsets in the binary, so a module that
// did not come from one is encoded and decoded first.
func (p *printer) findHints() error {
	m := p.module
	if m.FindCustom(binary.BranchHintSection) < 0 || len(m.Funcs) == 0 {
		return nil
	}
	if m.Funcs[0].Offset == 0 {
		decoded, err := binary.Decode(binary.Encode(m))
		if err != nil {
			return err
		}
		p.module = decoded
	}
	p.hints = binary.BranchHints(p.module)
	return nil
}

// customs writes the custom sections, except those that Parse generates from identifiers and
// hints. A section that follows a generated one is placed so that it will follow it again.
func (p *printer) customs() {
	namesIndex := p.impliedNameSection()
	hintsIndex := -1
	if len(p.hints) > 0 {
		hintsIndex = p.module.FindCustom(binary.BranchHintSection)
	}
	for i, custom := range p.module.Customs {
		if i == namesIndex || i == hintsIndex {
			continue
		}
		p.line("(@" + customAnnotation)
		p.name(custom.Name)
		followsNames := namesIndex >= 0 && i > namesIndex
		followsHints := hintsIndex >= 0 && i > hintsIndex
		rank := wasm.SectionRank(custom.After)
		switch {
		case followsNames:
			p.word("(after last)")
		case followsHints && rank < wasm.SectionRank(wasm.SectionCode):
			p.word("(before code)")
		case rank == 0:
			p.word("(before first)")
		default:
			p.word("(after " + placeKeywords[rank] + ")")
		}
		p.bytes(custom.Bytes)
		p.close()
	}
}

// impliedNameSection returns the index of the name section if the identifiers
// printed give exactly that section in exactly its place, and otherwise -1.
func (p *printer) impliedNameSection() int {
	m := p.module
	index := m.FindCustom(binary.NameSection)
	if !p.boundAllNames() || !bytes.Equal(m.Customs[index].Bytes, binary.EncodeNames(p.names)) {
		return -1
	}
	last := lastRank(m)
	for i, custom := range m.Customs[index:] {
		precedesStandardSection := wasm.SectionRank(custom.After) < last
		isSecondNameSection := i > 0 && custom.Name == binary.NameSection
		if precedesStandardSection || isSecondNameSection {
			return -1
		}
	}
	return index
}

// lastRank returns the rank of the last section that has entries in m.
func lastRank(m *wasm.Module) int {
	present := [wasm.NumSections]bool{
		wasm.SectionType:   len(m.Types)+len(m.RecGroups) > 0,
		wasm.SectionImport: len(m.Imports) > 0,
		wasm.SectionTable:  len(m.Tables) > 0,
		wasm.SectionMemory: len(m.Memories) > 0,
		wasm.SectionTag:    len(m.Tags) > 0,
		wasm.SectionGlobal: len(m.Globals) > 0,
		wasm.SectionExport: len(m.Exports) > 0,
		wasm.SectionStart:  m.HasStart,
		wasm.SectionElem:   len(m.Elems) > 0,
		wasm.SectionCode:   len(m.Funcs) > 0,
		wasm.SectionData:   len(m.Datas) > 0,
	}
	for _, id := range slices.Backward(wasm.SectionOrder[:]) {
		if present[id] {
			return wasm.SectionRank(id)
		}
	}
	return 0
}
