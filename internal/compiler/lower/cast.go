package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A test is a chain of conditions that each may settle whether a reference has a
// type. With a trap code it is a cast, which traps where a test would give 0.
type test struct {
	code     trap.Code
	done     *ssa.Block // made by the first condition that branches
	outcomes [4]ssa.Value
}

// settleIf ends the test with the given outcome if cond is not zero.
func (l *Lowerer) settleIf(t *test, cond ssa.Value, outcome uint64) {
	if outcome == 0 && t.code != trap.None {
		l.TrapIf(cond, t.code)
		return
	}
	if t.done == nil {
		t.done = l.NewBlock()
	}
	next := l.NewBlock()
	t.outcomes[len(t.done.Preds)] = l.Const(ssa.I32, outcome)
	l.Branch(cond, t.done, next, ssa.NoHint)
	l.Continue(next)
}

// conclude ends the test with its last condition, and returns its outcome.
func (l *Lowerer) conclude(t *test, holds ssa.Value) ssa.Value {
	if t.code != trap.None {
		l.TrapIf(l.BinaryConst(ssa.Eq, holds, 0), t.code)
	}
	if t.done == nil {
		return holds
	}
	t.outcomes[len(t.done.Preds)] = holds
	l.Jump(t.done)
	return l.join(t.done, t.outcomes[:len(t.done.Preds)]...)
}

var kindsOf = map[wasm.HeapType]uint64{
	wasm.HeapEq:     layout.KindStruct | layout.KindArray,
	wasm.HeapStruct: layout.KindStruct,
	wasm.HeapArray:  layout.KindArray,
}

// testType returns whether ref has the type typ or, given a code, traps if not.
func (l *Lowerer) testType(ref ssa.Value, typ wasm.ValType, code trap.Code) ssa.Value {
	t, heap, ifNull := &test{code: code}, typ.Heap(), uint64(0)
	if typ.Nullable() {
		ifNull = 1
	}
	switch heap {
	case wasm.HeapAny, wasm.HeapExtern, wasm.HeapFunc, wasm.HeapExn:
		return l.conclude(t, l.BinaryConst(ssa.Or, l.BinaryConst(ssa.Ne, ref, 0), ifNull))
	case wasm.HeapNone, wasm.HeapNoExtern, wasm.HeapNoFunc, wasm.HeapNoExn:
		return l.conclude(t, l.BinaryConst(ssa.And, l.isNull(ref), ifNull))
	}
	if heap != wasm.HeapI31 || typ.Nullable() {
		l.settleIf(t, l.isNull(ref), ifNull)
	}
	if l.TypeOf(ref) != ssa.Ref {
		return l.requireType(l.Load(ssa.I32, ssa.SpaceFrozen, l.record(ref), layout.RecordType), uint32(heap), t)
	}
	isI31 := l.BinaryConst(ssa.And, l.bitsOf(ref), layout.I31Tag)
	switch heap {
	case wasm.HeapI31:
		return l.conclude(t, isI31)
	case wasm.HeapEq:
		l.settleIf(t, isI31, 1)
	default:
		l.settleIf(t, isI31, 0)
	}
	id := l.typeID(ref)
	if heap.IsAbstract() {
		kind := l.BinaryConst(ssa.And, l.descriptorField(id, layout.DescriptorKind), kindsOf[heap])
		return l.conclude(t, l.BinaryConst(ssa.Ne, kind, 0))
	}
	return l.requireType(id, uint32(heap), t)
}

func (l *Lowerer) typeID(object ssa.Value) ssa.Value {
	return l.Load(ssa.I32, ssa.SpaceFrozen, l.objectAddress(object), layout.ObjectType)
}

func (l *Lowerer) descriptorField(id ssa.Value, offset uint64) ssa.Value {
	return l.Load(ssa.I32, ssa.SpaceFrozen, l.Binary(ssa.Add, l.storeAddress(layout.Descriptors), l.wide(id)), offset)
}

// requireType concludes t with whether id is the type of the given index, or one
// of its subtypes.
func (l *Lowerer) requireType(id ssa.Value, index uint32, t *test) ssa.Value {
	if wanted := l.module.Canon[index]; !wanted.Final {
		depth := uint64(wanted.Depth)
		if depth >= layout.MinDisplay {
			l.settleIf(t, l.BinaryConst(ssa.LtU, l.descriptorField(id, layout.DescriptorDepth), depth), 0)
		}
		id = l.descriptorField(id, layout.DescriptorDisplay+4*depth)
	}
	return l.conclude(t, l.Binary(ssa.Eq, id, l.fixed(ssa.I32, l.module.layout.Type(index))))
}
