package portable

import (
	"debug/elf"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/ssa"
)

const (
	addressSize = 8
	writable    = elf.SHF_ALLOC | elf.SHF_WRITE
)

// A nativeWriter puts a module's code and data into an ELF file.
type nativeWriter struct {
	*nativeUnit
	elfFile
	symbols []*elfSymbol // by the module's
}

// write returns the object, and those of maps that are not empty.
func (u *nativeUnit) write(pieces []machcode.Piece, maps []stackmap.Function) ([]byte, []stackmap.Function, error) {
	w := nativeWriter{nativeUnit: u, elfFile: elfFile{machine: u.Machine.id}}
	for _, s := range u.Module.Symbols {
		symbol := &elfSymbol{name: s.Name, binding: elf.STB_GLOBAL}
		if s.Linkage == ssa.Local {
			symbol.binding = elf.STB_LOCAL
		}
		w.symbols = append(w.symbols, symbol)
	}
	text := w.addCode(pieces)
	w.addUnwindTables(pieces, text)
	if err := w.addData(); err != nil {
		return nil, nil, err
	}
	var starts []uint64
	for i, function := range maps {
		if len(function.Records) > 0 {
			starts = append(starts, w.symbols[u.defined[i]].value)
		}
	}
	maps = slices.DeleteFunc(maps, func(function stackmap.Function) bool { return len(function.Records) == 0 })
	if err := w.addStackMaps(maps, text, starts); err != nil {
		return nil, nil, err
	}
	w.section(".note.GNU-stack", elf.SHT_PROGBITS, 0) // asks for a stack that is not executable
	return w.encode(), maps, nil
}

func (w *nativeWriter) addCode(pieces []machcode.Piece) *elfSection {
	text := w.section(".text", elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_EXECINSTR)
	for i, piece := range pieces {
		for len(text.content)%int(w.Machine.FuncAlign) != 0 {
			text.add([]byte{w.Machine.padding}, 1, 1)
		}
		start := w.define(w.symbols[w.defined[i]], elf.STT_FUNC, text, piece.Code, uint64(len(piece.Code)), uint64(w.Machine.FuncAlign))
		for _, r := range piece.Relocs {
			use := useOf(r, w.Module.Symbols[r.Symbol].Linkage == ssa.Local, r.Symbol == w.Pending)
			for _, entry := range w.Machine.relocate(text.content, start+uint64(r.At), use) {
				entry.symbol = w.symbols[r.Symbol]
				text.relocations = append(text.relocations, entry)
			}
		}
	}
	return text
}

func (w *nativeWriter) addData() error {
	data, err := layOutData(w.Module, ssa.I64)
	if err != nil {
		return err
	}
	for i, s := range w.Module.Symbols {
		if s.Kind == ssa.FuncSymbol || s.Linkage == ssa.Imported {
			continue
		}
		im, readOnly := &data.images[i], s.ReadOnly
		switch {
		case s.Kind == ssa.TagSymbol: // its address is its identity
			im.size, readOnly = 1, true
		case s.Type == ssa.Ref:
			im.add(ssa.Item{Kind: ssa.NumberItem, Shape: ssa.Ptr}, ssa.I64)
		case s.Kind == ssa.GlobalSymbol:
			im.add(ssa.Item{Kind: ssa.NumberItem, Shape: s.Type, Bits: s.Bits}, ssa.I64)
		}
		section := w.sectionFor(im, readOnly)
		if section.Type != uint32(elf.SHT_NOBITS) {
			if err := data.spellZeros(i, alignUp(section.Size, im.align)-section.Size+im.omitted()); err != nil {
				return err
			}
		}
		start := w.define(w.symbols[i], elf.STT_OBJECT, section, im.bytes, im.size, im.align)
		for _, a := range im.addresses {
			section.relocations = append(section.relocations, relocation{start + a.offset, w.Machine.absolute, w.symbols[a.symbol], a.addend})
		}
	}
	if w.Throws != nil {
		// Each object that needs it has one, and the linker keeps the first.
		w.symbols[w.Pending].binding = elf.STB_WEAK
		w.define(w.symbols[w.Pending], elf.STT_TLS, w.section(".tbss", elf.SHT_NOBITS, writable|elf.SHF_TLS), nil, legalize.PendingSize, addressSize)
	}
	return nil
}

func (w *nativeWriter) sectionFor(im *image, readOnly bool) *elfSection {
	switch {
	case readOnly && len(im.addresses) > 0:
		return w.section(".data.rel.ro", elf.SHT_PROGBITS, writable)
	case readOnly:
		return w.section(".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC)
	case im.isZero():
		return w.section(".bss", elf.SHT_NOBITS, writable)
	}
	return w.section(".data", elf.SHT_PROGBITS, writable)
}
