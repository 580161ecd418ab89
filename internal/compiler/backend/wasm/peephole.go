package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// append adds in to code, or rewrites the end of code to do as much. The stack
// before an instruction that stays is as it was.
func (b *Backend) append(code []instr, in instr) []instr {
	n := len(code) - 1
	if in.op == wasm.OpNop {
		return code
	}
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
		if (last.op == wasm.OpI32Const || last.op == wasm.OpI64Const) && last.y == 0 && last.lane == 0 &&
			(form.Op == ssa.Eq || form.Op == ssa.Ne) {
			// The stack is one shorter before the eqz than before the comparison.
			eqz := instr{op: wasm.OpI32Eqz, below: last.below}
			if form.Shape == ssa.I64 {
				eqz.op = wasm.OpI64Eqz
			}
			if code = b.append(code[:n], eqz); form.Op == ssa.Ne {
				code = b.append(code, instr{op: wasm.OpI32Eqz})
			}
			return code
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

// appendAll is append for several instructions, which may lie after the end of code.
func (b *Backend) appendAll(code, more []instr) []instr {
	for _, in := range more {
		code = b.append(code, in)
	}
	return code
}

// convertedLoad returns the instruction that reads the same bytes as load and
// converts them too, or 0.
func (b *Backend) convertedLoad(load *access, conversion ssa.Form) wasm.Op {
	op, shape, whole := load.op, load.shape, load.shape == load.typ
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

// negationCost returns by how many bytes negate lengthens code.
func (b *Backend) negationCost(code []instr) int {
	switch last := len(code) - 1; {
	case last < 0:
	case code[last].op == wasm.OpI32Eqz:
		return -1
	case b.negation(code[last].op) != 0:
		return 0
	}
	return 1
}

// negate inverts the condition that code leaves for a branch.
func (b *Backend) negate(code []instr) []instr {
	if b.negationCost(code) < 0 {
		return code[:len(code)-1]
	}
	return b.append(code, instr{op: wasm.OpI32Eqz})
}
