package wat

import (
	"bytes"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// findHints prepares to print branch hints as annotations, which stay right
// when the code changes size. That takes the offsets of a decoded module.
func (p *printer) findHints() (err error) {
	m := p.module
	if m.FindCustom(binary.BranchHintSection) < 0 || len(m.Funcs) == 0 {
		return nil
	}
	if m.Funcs[0].Offset == 0 {
		if p.module, err = binary.Decode(binary.Encode(m)); err != nil {
			return err
		}
	}
	p.hints = binary.BranchHints(p.module)
	return nil
}

// customs writes the custom sections that Parse would not generate.
func (p *printer) customs() {
	names, hints := p.impliedNameSection(), -1
	if len(p.hints) > 0 {
		hints = p.module.FindCustom(binary.BranchHintSection)
	}
	for i, custom := range p.module.Customs {
		if i == names || i == hints {
			continue
		}
		p.line("(@" + customAnnotation)
		p.name(custom.Name)
		switch rank := wasm.SectionRank(custom.After); {
		case names >= 0 && i > names:
			p.word("(after last)")
		case hints >= 0 && i > hints && rank < wasm.SectionRank(wasm.SectionCode):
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
		if wasm.SectionRank(custom.After) < last || i > 0 && custom.Name == binary.NameSection {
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
