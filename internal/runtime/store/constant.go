package store

import (
	"context"
	"math"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// evaluate returns the slots of a valid constant expression, or zeros if it is empty. Its
// operand stack is s.pinned, so that the collector sees the references on it.
func (in *Instance) evaluate(expr wasm.Expr) (value [2]uint64, err error) {
	s := in.Store
	base := len(s.pinned)
	defer func() { s.pinned = s.pinned[:base] }()
	var instr wasm.Instr
	for r := binary.NewReader(expr); !r.Done(); {
		if err := r.Next(&instr); err != nil {
			return value, err
		}
		if instr.Op == wasm.OpEnd {
			continue
		}
		result, err := in.evaluateInstr(&instr)
		if err != nil {
			return value, err
		}
		s.pinned = append(s.pinned, result)
		value = result.slots
	}
	return value, nil
}

// evaluateInstr pops an instruction's operands and returns its result.
func (in *Instance) evaluateInstr(instr *wasm.Instr) (operand, error) {
	s := in.Store
	switch instr.Op {
	case wasm.OpI32Const, wasm.OpI64Const, wasm.OpF32Const, wasm.OpF64Const:
		return scalar(instr.Value), nil
	case wasm.OpV128Const:
		return operand{slots: [2]uint64{instr.Value, instr.High}, vector: true}, nil
	case wasm.OpI32Add, wasm.OpI32Sub, wasm.OpI32Mul:
		return scalar(s.arithmetic(instr.Op) & math.MaxUint32), nil
	case wasm.OpI64Add, wasm.OpI64Sub, wasm.OpI64Mul:
		return scalar(s.arithmetic(instr.Op)), nil
	case wasm.OpGlobalGet:
		g := in.Globals[instr.X]
		return operand{slots: *g.Cell, vector: g.Type.ValType == wasm.V128, traced: Traced(g.Type)}, nil
	case wasm.OpRefNull:
		return operand{}, nil
	case wasm.OpRefFunc:
		return scalar(uint64(in.FuncRef(instr.X))), nil
	case wasm.OpRefI31:
		return scalar(uint64(uint32(s.pop().slots[0])<<1 | layout.I31Tag)), nil
	case wasm.OpAnyConvertExtern, wasm.OpExternConvertAny:
		return s.pop(), nil
	}
	ref, err := in.evaluateAllocation(instr)
	return operand{slots: [2]uint64{uint64(ref)}, traced: true}, err
}

func (in *Instance) evaluateAllocation(instr *wasm.Instr) (uint32, error) {
	s := in.Store
	t := in.Type(instr.X)
	switch instr.Op {
	case wasm.OpStructNew:
		return s.NewObject(t, s.popSlots(len(t.Fields)))
	case wasm.OpStructNewDefault:
		return s.NewObject(t, nil)
	case wasm.OpArrayNewDefault:
		return s.NewArray(t, uint32(s.pop().slots[0]))
	case wasm.OpArrayNewFixed:
		return s.NewArrayOf(t, s.popSlots(int(instr.Y)))
	default:
		slots := s.popSlots(2)
		err := operation{ctx: context.Background(), in: in, first: instr.X}.arrayNew(slots)
		return uint32(slots[0]), err
	}
}

func scalar(bits uint64) operand { return operand{slots: [2]uint64{bits}} }

func (s *Store) arithmetic(op wasm.Op) uint64 {
	y := s.pop().slots[0]
	x := s.pop().slots[0]
	switch op {
	case wasm.OpI32Add, wasm.OpI64Add:
		return x + y
	case wasm.OpI32Sub, wasm.OpI64Sub:
		return x - y
	}
	return x * y
}

// popSlots pops n operands.
func (s *Store) popSlots(n int) []uint64 {
	slots := make([]uint64, 0, n)
	base := len(s.pinned) - n
	for _, o := range s.pinned[base:] {
		slots = append(slots, o.slots[0])
		if o.vector {
			slots = append(slots, o.slots[1])
		}
	}
	s.pinned = s.pinned[:base]
	return slots
}
