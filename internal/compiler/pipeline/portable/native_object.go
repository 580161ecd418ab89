package portable

import (
	"debug/elf"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/elfobject"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/ssa"
)

const (
	addressSize = elfobject.AddressSize
	writable    = elf.SHF_ALLOC | elf.SHF_WRITE
)

// A nativeWriter puts a module's code and data into an ELF file.
type nativeWriter struct {
	*nativeUnit
	file    elfobject.File
	text    *elfobject.Section
	symbols []*elfobject.Symbol // for each of the module's
}

// write takes a piece and a stack map for each defined function. It returns the object, and the
// maps that are not empty.
func (u *nativeUnit) write(pieces []machcode.Piece, maps []stackmap.Function) ([]byte, []stackmap.Function, error) {
	w := nativeWriter{nativeUnit: u, file: elfobject.File{Machine: u.Machine.id}}
	w.declareSymbols()
	w.addCode(pieces)
	w.addUnwindTable(pieces)
	if err := w.addData(); err != nil {
		return nil, nil, err
	}
	w.addPendingException()
	maps, err := w.addStackMaps(maps)
	if err != nil {
		return nil, nil, err
	}
	w.file.Section(".note.GNU-stack", elf.SHT_PROGBITS, 0) // asks for a stack that is not executable
	return w.file.Encode(), maps, nil
}

func (w *nativeWriter) declareSymbols() {
	for _, s := range w.Module.Symbols {
		symbol := &elfobject.Symbol{Name: s.Name, Binding: elf.STB_GLOBAL}
		if s.Linkage == ssa.Local {
			symbol.Binding = elf.STB_LOCAL
		}
		w.symbols = append(w.symbols, symbol)
	}
}

// functionSymbol returns the symbol of the defined function i.
func (w *nativeWriter) functionSymbol(i int) *elfobject.Symbol { return w.symbols[w.defined[i]] }

func (w *nativeWriter) addCode(pieces []machcode.Piece) {
	w.text = w.file.Section(".text", elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_EXECINSTR)
	align := uint64(w.Machine.FuncAlign)
	for i, piece := range pieces {
		w.text.Pad(align, w.Machine.padding)
		code := elfobject.Chunk{Bytes: piece.Code, Size: uint64(len(piece.Code)), Align: align}
		start := w.file.Define(w.functionSymbol(i), elf.STT_FUNC, w.text, code)
		for _, r := range piece.Relocs {
			for _, entry := range w.Machine.relocate(w.text.Content(), start+uint64(r.At), w.useOf(r)) {
				entry.Symbol = w.symbols[r.Symbol]
				w.text.Relocate(entry)
			}
		}
	}
}

func (w *nativeWriter) useOf(r machcode.Reloc) symbolUse {
	switch {
	case r.Kind == machcode.RelocCall:
		return called
	case r.Symbol == w.Pending:
		return threadOffset
	case w.Module.Symbols[r.Symbol].Linkage == ssa.Local:
		return nearAddress
	}
	return farAddress
}

func (w *nativeWriter) addUnwindTable(pieces []machcode.Piece) {
	registers := w.Machine.C.DWARF
	table := w.file.NewUnwindTable(elfobject.UnwindMachine{
		SP:            registers.SP,
		FP:            registers.FP,
		ReturnAddress: registers.ReturnAddress,
		EntryDepth:    w.Machine.entryDepth,
		Relative32:    w.Machine.relative,
	})
	var depths []elfobject.Depth
	for i := range pieces {
		piece := &pieces[i]
		depths = depths[:0]
		for event := range machcode.ReadEvents(piece.Events) {
			if event.Kind == machcode.Depth {
				depths = append(depths, elfobject.Depth{PC: event.PC, Bytes: event.Value})
			}
		}
		table.Add(w.text, elfobject.Frame{
			Start:       w.functionSymbol(i).Offset(),
			Size:        uint32(len(piece.Code)),
			PrologueEnd: piece.Prologue.End,
			Saved:       piece.Prologue.Saved,
			Dynamic:     piece.Prologue.Dynamic,
			Depths:      depths,
		})
	}
}

// addData defines the data, and the globals and tags, which in a native object are data too.
func (w *nativeWriter) addData() error {
	data, err := layOutData(w.Module, ssa.I64)
	if err != nil {
		return err
	}
	for i, s := range w.Module.Symbols {
		if s.Kind == ssa.FuncSymbol || s.Linkage == ssa.Imported {
			continue
		}
		im := &data.images[i]
		switch {
		case s.Kind == ssa.TagSymbol:
			im.size = 1 // its address is its identity
		case s.Type == ssa.Ref:
			im.add(ssa.Item{Kind: ssa.NumberItem, Shape: ssa.Ptr}, ssa.I64)
		case s.Kind == ssa.GlobalSymbol:
			im.add(ssa.Item{Kind: ssa.NumberItem, Shape: s.Type, Bits: s.Bits}, ssa.I64)
		}
		section := w.sectionFor(im, s.ReadOnly || s.Kind == ssa.TagSymbol)
		if section.HasContent() {
			padding := alignUp(section.Size(), im.align) - section.Size()
			if err := data.spendZeros(i, padding+im.omitted()); err != nil {
				return err
			}
		}
		chunk := elfobject.Chunk{Bytes: im.bytes, Size: im.size, Align: im.align}
		start := w.file.Define(w.symbols[i], elf.STT_OBJECT, section, chunk)
		for _, a := range im.addresses {
			w.addAddress(section, start+a.offset, w.symbols[a.symbol], a.addend)
		}
	}
	return nil
}

func (w *nativeWriter) sectionFor(im *image, readOnly bool) *elfobject.Section {
	switch {
	case readOnly && len(im.addresses) > 0: // the loader fills them in, and then protects it
		return w.file.Section(".data.rel.ro", elf.SHT_PROGBITS, writable)
	case readOnly:
		return w.file.Section(".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC)
	case im.isZero():
		return w.file.Section(".bss", elf.SHT_NOBITS, writable)
	}
	return w.file.Section(".data", elf.SHT_PROGBITS, writable)
}

// addAddress has the address of a symbol, plus addend, stored at an offset in a section.
func (w *nativeWriter) addAddress(section *elfobject.Section, offset uint64, symbol *elfobject.Symbol, addend int64) {
	section.Relocate(elfobject.Relocation{Offset: offset, Type: w.Machine.absolute, Symbol: symbol, Addend: addend})
}

// addPendingException defines the variable through which exceptions pass. Each object that needs
// it has a weak definition, and the linker keeps the first.
func (w *nativeWriter) addPendingException() {
	if w.Throws == nil {
		return
	}
	symbol := w.symbols[w.Pending]
	symbol.Binding = elf.STB_WEAK
	section := w.file.Section(".tbss", elf.SHT_NOBITS, writable|elf.SHF_TLS)
	w.file.Define(symbol, elf.STT_TLS, section, elfobject.Chunk{Size: legalize.PendingSize, Align: addressSize})
}
