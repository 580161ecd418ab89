package tir

import (
	"slices"
	"strconv"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// This file prints and parses what stands in brackets after an operation: its Aux and its Imm.

func (p *printer) immediates(inst *ssa.Inst) {
	if !showsImmediates(p.f, inst.Op) {
		return
	}
	switch info := inst.Op.Info(); {
	case info.Aux == ssa.AuxSpace:
		p.access(inst)
	case inst.Op == ssa.StackSlot:
		p.printf("[size=%d, align=%d]", inst.Imm, inst.Alignment())
	case inst.Op == ssa.StackAlloc:
		p.printf("[align=%d]", inst.Alignment())
	case info.Imm == ssa.ImmType && inst.Imm == 0:
		p.write("[" + notNull + "]")
	case info.Imm == ssa.ImmType:
		p.printf("[%v]", wasm.ValType(inst.Imm))
	case info.Aux == ssa.NoAux:
		p.printf("[%d]", inst.Imm)
	case info.Imm == ssa.NoImm:
		p.printf("[%s]", p.auxName(inst))
	default:
		p.printf("[%s, %d]", p.auxName(inst), inst.Imm)
	}
}

// auxName spells an Aux. One that names nothing is a number, so that faulty IR can be printed.
func (p *printer) auxName(inst *ssa.Inst) string {
	bits := inst.Aux.Bits()
	switch kind := inst.Op.Info().Aux; {
	case kind == ssa.AuxOp && bits < uint32(ssa.NumOps):
		return inst.Performed().String()
	case kind == ssa.AuxTrap && bits < uint32(trap.NumCodes):
		return trapName(inst.TrapCode())
	case p.f.IsPortable() && inst.Op.NamesSymbol():
		if symbols := p.f.Source.Module.Symbols; uint64(bits) < uint64(len(symbols)) {
			return SymbolName(symbols[bits].Name)
		}
	}
	return strconv.FormatUint(uint64(bits), 10)
}

func (p *parser) immediates(inst *ssa.Inst) {
	info := inst.Op.Info()
	switch {
	case info.Aux == ssa.AuxAlignment:
		p.stackMemory(inst)
		return
	case !showsImmediates(p.f, inst.Op):
		if info.Aux == ssa.AuxTrap {
			inst.Aux = ssa.TrapAux(trap.Unreachable)
		}
		return
	case info.Aux == ssa.AuxSpace && !p.is("["):
		return
	}
	p.require("[")
	switch {
	case info.Aux == ssa.AuxSpace:
		p.access(inst)
	case info.Imm == ssa.ImmType:
		if !p.accept(notNull) {
			inst.Imm = uint64(p.referenceType())
		}
	case info.Aux == ssa.NoAux:
		inst.Imm = p.unsigned(64)
	default:
		inst.Aux = p.aux(info.Aux)
		if info.Imm != ssa.NoImm {
			p.require(",")
			inst.Imm = p.unsigned(64)
		}
	}
	p.require("]")
}

// aux reads what auxName writes.
func (p *parser) aux(kind ssa.AuxKind) ssa.Aux {
	switch {
	case kind == ssa.AuxOp:
		op := p.named("an operation", int(ssa.NumOps), func(i int) string { return ssa.Op(i).String() })
		return ssa.OpAux(ssa.Op(op))
	case kind == ssa.AuxTrap:
		code := p.named("a trap such as unreachable", int(trap.NumCodes), func(i int) string { return trapName(trap.Code(i)) })
		return ssa.TrapAux(trap.Code(code))
	case p.module != nil:
		return ssa.IndexAux(p.symbol())
	}
	return ssa.IndexAux(uint32(p.unsigned(32)))
}

// stackMemory reads the size of a slot, and an alignment that defaults to the stack's.
func (p *parser) stackMemory(inst *ssa.Inst) {
	const stackAlign = 16
	inst.Aux = ssa.AlignmentAux(stackAlign)
	if inst.Op == ssa.StackAlloc && !p.is("[") {
		return
	}
	p.require("[")
	if inst.Op == ssa.StackSlot {
		inst.Imm = p.setting("size", 64)
	}
	if inst.Op == ssa.StackAlloc || p.accept(",") {
		inst.Aux = ssa.AlignmentAux(uint32(p.setting("align", 32)))
	}
	p.require("]")
}

// setting reads "key=number".
func (p *parser) setting(key string, width int) uint64 {
	p.require(key)
	p.require("=")
	return p.unsigned(width)
}

// named consumes one of n names and returns its number.
func (p *parser) named(expected string, n int, name func(int) string) uint32 {
	for i := range n {
		if p.accept(name(i)) {
			return uint32(i)
		}
	}
	p.unexpected(expected)
	return 0
}

// referenceType reads a reference type in the syntax of wasm's text format.
func (p *parser) referenceType() wasm.ValType {
	const abstract = int(wasm.HeapNoExn-wasm.HeapExn) + 1
	heap := func(i int) wasm.HeapType { return wasm.HeapExn + wasm.HeapType(i) }
	if !p.accept("(") {
		i := p.named("a reference type", abstract, func(i int) string { return wasm.Ref(heap(i), true).String() })
		return wasm.Ref(heap(int(i)), true)
	}
	p.require("ref")
	nullable := p.accept("null")
	var h wasm.HeapType
	if text := p.token.text; text != "" && '0' <= text[0] && text[0] <= '9' {
		h = wasm.HeapType(p.unsigned(32))
	} else {
		h = heap(int(p.named("a heap type", abstract, func(i int) string { return heap(i).String() })))
	}
	p.require(")")
	return wasm.Ref(h, nullable)
}

func (p *printer) access(inst *ssa.Inst) {
	space := inst.Space()
	if space == ssa.FirstMemory && inst.Imm == 0 {
		return
	}
	p.write("[")
	if region := space - ssa.SpaceLinear; region < ssa.Space(len(regions)) {
		p.write(regions[region])
	} else if space != ssa.FirstMemory {
		p.printf("memory=%d", space.Memory())
	}
	if inst.Imm != 0 {
		if space != ssa.FirstMemory {
			p.write(", ")
		}
		p.printf("offset=%d", inst.Imm)
	}
	p.write("]")
}

func (p *parser) access(inst *ssa.Inst) {
	for more := true; more; more = p.accept(",") {
		switch region := slices.Index(regions[:], p.token.text); {
		case p.is("offset"), p.module != nil:
			inst.Imm = p.setting("offset", 64)
		case p.is("memory"):
			memory := uint32(p.setting("memory", 32))
			inst.Aux = ssa.SpaceAux(ssa.MemorySpace(memory))
		case region >= 0 && p.token.kind == word:
			inst.Aux = ssa.SpaceAux(ssa.SpaceLinear + ssa.Space(region))
			p.next()
		default:
			p.unexpected("offset=, memory= or a region such as heap")
		}
	}
}
