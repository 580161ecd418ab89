package wasm

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// peephole appends in to code, or rewrites the end of code so that it does the work of in too.
// An instruction that stays keeps the stack that it runs on, so its below remains true.
func (b *Backend) peephole(code []instr, in instr) []instr {
	if in.op == wasm.OpNop {
		return code
	}
	n := len(code) - 1
	if n < 0 {
		return append(code, in)
	}
	last := &code[n]
	switch in.op {
	case wasm.OpLocalGet:
		if last.op == wasm.OpLocalSet && last.x == in.x {
			last.op = wasm.OpLocalTee
			return code
		}
	case wasm.OpLocalSet:
		if last.op == wasm.OpLocalGet && last.x == in.x {
			return code[:n]
		}
	case wasm.OpDrop:
		switch last.op {
		case wasm.OpLocalTee:
			last.op = wasm.OpLocalSet
			return code
		case wasm.OpLocalGet, wasm.OpGlobalGet, wasm.OpI32Const, wasm.OpI64Const:
			return code[:n]
		}
	case wasm.OpI32Eqz:
		if negated := b.negation(last.op); negated != 0 {
			last.op = negated
			return code
		}
	default:
		form := b.forms.FromWasm[in.op]
		if last.isIntegerZero() && (form.Op == ssa.Eq || form.Op == ssa.Ne) {
			return b.testForZero(code, form)
		}
		if load := &b.accesses.of[last.op]; load.op == ssa.Load || load.op == ssa.LoadS {
			if op := b.convertedLoad(load, form); op != 0 {
				last.op = op
				return code
			}
		}
	}
	return append(code, in)
}

// testForZero replaces the zero that ends code, and a comparison with it, by eqz.
func (b *Backend) testForZero(code []instr, comparison ssa.Form) []instr {
	zero := container.Pop(&code)
	// The eqz runs on the stack that the zero was pushed on.
	eqz := instr{op: wasm.OpI32Eqz, below: zero.below}
	if comparison.Shape == ssa.I64 {
		eqz.op = wasm.OpI64Eqz
	}
	code = b.peephole(code, eqz)
	if comparison.Op == ssa.Ne {
		code = b.peephole(code, instr{op: wasm.OpI32Eqz})
	}
	return code
}

// peepholeAll is peephole for several instructions. They may lie in code's own array, after its
// end, so that code can be rewritten in place.
func (b *Backend) peepholeAll(code, more []instr) []instr {
	for _, in := range more {
		code = b.peephole(code, in)
	}
	return code
}

// convertedLoad returns the instruction that reads the same bytes as load and also does the
// conversion, or 0 if there is none.
func (b *Backend) convertedLoad(load *access, conversion ssa.Form) wasm.Op {
	op, shape := load.op, load.shape
	whole := load.shape == load.typ // The load itself extends nothing.
	switch {
	case load.vector.Op != ssa.Invalid:
		return 0
	case conversion.Op == ssa.Reinterpret && whole:
		shape = conversion.Shape
	case conversion.Op == ssa.ExtendI32S && whole,
		conversion.Op == ssa.Extend8S && shape == ssa.I8,
		conversion.Op == ssa.Extend16S && shape == ssa.I16,
		conversion.Op == ssa.Extend32S && shape == ssa.I32:
		op = ssa.LoadS
	case conversion.Op == ssa.ExtendI32S,
		conversion.Op == ssa.ExtendI32U && op == ssa.Load,
		conversion.Op == ssa.WrapI64 && !whole:
		// The load extends in the same way as before, to another width.
	default:
		return 0
	}
	return b.accesses.lookUp(op, shape, conversion.Shape)
}

// negation returns the comparison of scalars that holds when op does not, or 0.
func (b *Backend) negation(op wasm.Op) wasm.Op {
	form := b.forms.FromWasm[op]
	if !form.Op.IsComparison() || form.Shape.IsVector() {
		return 0
	}
	negated, _ := b.forms.ToWasm(ssa.Form{Op: form.Op.Negated(), Shape: form.Shape})
	return negated
}

// negationCost returns how many bytes negate would add to code: -1, 0 or 1.
func (b *Backend) negationCost(code []instr) int {
	if len(code) == 0 {
		return 1
	}
	switch last := code[len(code)-1].op; {
	case last == wasm.OpI32Eqz:
		return -1
	case b.negation(last) != 0:
		return 0
	}
	return 1
}

// negate inverts the condition that code leaves for a branch.
func (b *Backend) negate(code []instr) []instr {
	if b.negationCost(code) < 0 {
		return code[:len(code)-1]
	}
	return b.peephole(code, instr{op: wasm.OpI32Eqz})
}
