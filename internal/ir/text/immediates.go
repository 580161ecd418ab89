package text

import (
	"slices"
	"strconv"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// What stands in brackets after an operation, each printed beside the code that reads it back.

func (p *printer) immediates(inst *ir.Inst) {
	if !showsImmediates(p.f, inst.Op) {
		return
	}
	switch info := inst.Op.Info(); {
	case info.Aux == ir.AuxSpace:
		p.access(inst)
	case inst.Op == ir.StackSlot:
		p.printf("[size=%d, align=%d]", inst.Imm, inst.Alignment())
	case inst.Op == ir.StackAlloc:
		p.printf("[align=%d]", inst.Alignment())
	case info.Imm == ir.ImmType && inst.Imm == 0:
		p.write("[" + notNull + "]")
	case info.Imm == ir.ImmType:
		p.printf("[%v]", wasm.ValType(inst.Imm))
	case info.Aux == ir.NoAux:
		p.printf("[%d]", inst.Imm)
	case info.Imm == ir.NoImm:
		p.printf("[%s]", p.auxName(inst))
	default:
		p.printf("[%s, %d]", p.auxName(inst), inst.Imm)
	}
}

// auxName spells an Aux. One that names nothing is a number, so that faulty IR can be printed.
func (p *printer) auxName(inst *ir.Inst) string {
	bits := inst.Aux.Bits()
	switch kind := inst.Op.Info().Aux; {
	case kind == ir.AuxOp && bits < uint32(ir.NumOps):
		return inst.Performed().String()
	case kind == ir.AuxTrap && bits < uint32(trap.NumCodes):
		return trapName(inst.TrapCode())
	case p.f.IsPortable() && inst.Op.NamesSymbol():
		if symbols := p.f.Source.Module.Symbols; uint64(bits) < uint64(len(symbols)) {
			return SymbolName(symbols[bits].Name)
		}
	}
	return strconv.FormatUint(uint64(bits), 10)
}

func (p *parser) immediates(inst *ir.Inst) {
	info := inst.Op.Info()
	switch {
	case info.Aux == ir.AuxAlignment:
		p.stackMemory(inst)
		return
	case !showsImmediates(p.f, inst.Op):
		if info.Aux == ir.AuxTrap {
			inst.Aux = ir.TrapAux(trap.Unreachable)
		}
		return
	case info.Aux == ir.AuxSpace && !p.is("["):
		return
	}
	p.require("[")
	switch {
	case info.Aux == ir.AuxSpace:
		p.access(inst)
	case info.Imm == ir.ImmType:
		if !p.accept(notNull) {
			inst.Imm = uint64(p.referenceType())
		}
	case info.Aux == ir.NoAux:
		inst.Imm = p.unsigned(64)
	default:
		inst.Aux = p.aux(info.Aux)
		if info.Imm != ir.NoImm {
			p.require(",")
			inst.Imm = p.unsigned(64)
		}
	}
	p.require("]")
}

// aux reads what auxName writes.
func (p *parser) aux(kind ir.AuxKind) ir.Aux {
	switch {
	case kind == ir.AuxOp:
		op := p.named("an operation", int(ir.NumOps), func(i int) string { return ir.Op(i).String() })
		return ir.OpAux(ir.Op(op))
	case kind == ir.AuxTrap:
		code := p.named("a trap such as unreachable", int(trap.NumCodes), func(i int) string { return trapName(trap.Code(i)) })
		return ir.TrapAux(trap.Code(code))
	case p.module != nil:
		return ir.IndexAux(p.symbol())
	}
	return ir.IndexAux(uint32(p.unsigned(32)))
}

// stackMemory reads the size of a slot, and an alignment that defaults to the stack's.
func (p *parser) stackMemory(inst *ir.Inst) {
	const stackAlign = 16
	inst.Aux = ir.AlignmentAux(stackAlign)
	if inst.Op == ir.StackAlloc && !p.is("[") {
		return
	}
	p.require("[")
	if inst.Op == ir.StackSlot {
		inst.Imm = p.setting("size", 64)
	}
	if inst.Op == ir.StackAlloc || p.accept(",") {
		inst.Aux = ir.AlignmentAux(uint32(p.setting("align", 32)))
	}
	p.require("]")
}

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

func (p *printer) access(inst *ir.Inst) {
	space := inst.Space()
	if space == ir.FirstMemory && inst.Imm == 0 {
		return
	}
	p.write("[")
	if region := space - ir.SpaceLinear; region < ir.Space(len(regions)) {
		p.write(regions[region])
	} else if space != ir.FirstMemory {
		p.printf("memory=%d", space.Memory())
	}
	if inst.Imm != 0 {
		if space != ir.FirstMemory {
			p.write(", ")
		}
		p.printf("offset=%d", inst.Imm)
	}
	p.write("]")
}

func (p *parser) access(inst *ir.Inst) {
	for more := true; more; more = p.accept(",") {
		switch region := slices.Index(regions[:], p.token.text); {
		case p.is("offset"), p.module != nil:
			inst.Imm = p.setting("offset", 64)
		case p.is("memory"):
			inst.Aux = ir.SpaceAux(ir.MemorySpace(uint32(p.setting("memory", 32))))
		case region >= 0 && p.token.kind == word:
			inst.Aux = ir.SpaceAux(ir.SpaceLinear + ir.Space(region))
			p.next()
		default:
			p.unexpected("offset=, memory= or a region such as heap")
		}
	}
}
