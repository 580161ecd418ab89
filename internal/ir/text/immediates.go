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
	aux := strconv.FormatUint(uint64(inst.Aux), 10)
	if inst.Op == ir.CallRuntime && inst.Aux < uint32(ir.NumOps) {
		aux = ir.Op(inst.Aux).String()
	}
	if source := p.f.Source; source != nil && inst.Op.NamesSymbol() && uint64(inst.Aux) < uint64(len(source.Module.Symbols)) {
		aux = SymbolName(source.Module.Symbols[inst.Aux].Name)
	}
	switch inst.Op {
	case ir.StackSlot:
		p.printf("[size=%d, align=%s]", inst.Imm, aux)
		return
	case ir.StackAlloc:
		p.printf("[align=%s]", aux)
		return
	}
	switch immediatesOf(p.f, inst.Op) {
	case ir.ImmIndex, ir.ImmConst:
		p.printf("[%d]", inst.Imm)
	case ir.ImmAux:
		p.printf("[%s]", aux)
	case ir.ImmBoth:
		p.printf("[%s, %d]", aux, inst.Imm)
	case ir.ImmType:
		if inst.Imm == 0 {
			p.write("[" + notNull + "]")
		} else {
			p.printf("[%v]", wasm.ValType(inst.Imm))
		}
	case ir.ImmTrap:
		if inst.Aux < uint32(trap.NumCodes) {
			aux = trapName(trap.Code(inst.Aux))
		}
		p.printf("[%s]", aux)
	case ir.ImmAccess:
		p.access(inst)
	}
}

func (p *parser) immediates(inst *ir.Inst) {
	kind := immediatesOf(p.f, inst.Op)
	switch {
	case inst.Op == ir.StackSlot, inst.Op == ir.StackAlloc:
		p.stackMemory(inst)
		return
	case kind == ir.ImmNone && inst.Op.Info().Immediates == ir.ImmTrap:
		inst.Aux = uint32(trap.Unreachable)
		return
	case kind == ir.ImmNone, kind == ir.ImmAccess && !p.is("["):
		return
	}
	p.require("[")
	switch kind {
	case ir.ImmIndex:
		inst.Imm = p.unsigned(64)
	case ir.ImmAux, ir.ImmBoth:
		if inst.Op == ir.CallRuntime {
			inst.Aux = p.named("an operation", int(ir.NumOps), func(i int) string { return ir.Op(i).String() })
		} else if p.module != nil {
			inst.Aux = p.symbol()
		} else {
			inst.Aux = uint32(p.unsigned(32))
		}
		if kind == ir.ImmBoth {
			p.require(",")
			inst.Imm = p.unsigned(64)
		}
	case ir.ImmType:
		if !p.accept(notNull) {
			inst.Imm = uint64(p.referenceType())
		}
	case ir.ImmTrap:
		inst.Aux = p.named("a trap such as unreachable", int(trap.NumCodes), func(i int) string { return trapName(trap.Code(i)) })
	case ir.ImmAccess:
		p.access(inst)
	}
	p.require("]")
}

// stackMemory reads the size of a slot, and an alignment that defaults to the stack's.
func (p *parser) stackMemory(inst *ir.Inst) {
	const stackAlign = 16
	if inst.Aux = stackAlign; inst.Op == ir.StackAlloc && !p.is("[") {
		return
	}
	p.require("[")
	if inst.Op == ir.StackSlot {
		inst.Imm = p.setting("size", 64)
	}
	if inst.Op == ir.StackAlloc || p.accept(",") {
		inst.Aux = uint32(p.setting("align", 32))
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
	if inst.Aux == 0 && inst.Imm == 0 {
		return
	}
	p.write("[")
	if region := inst.Aux - ir.SpaceLinear; region < uint32(len(regions)) {
		p.write(regions[region])
	} else if inst.Aux != 0 {
		p.printf("memory=%d", inst.Aux)
	}
	if inst.Imm != 0 {
		if inst.Aux != 0 {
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
			inst.Aux = uint32(p.setting("memory", 32))
		case region >= 0 && p.token.kind == word:
			inst.Aux = ir.SpaceLinear + uint32(region)
			p.next()
		default:
			p.unexpected("offset=, memory= or a region such as heap")
		}
	}
}
