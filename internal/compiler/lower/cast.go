package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Every object and function has a type ID, which is the offset of its type's descriptor. A
// descriptor holds the type's kind, its depth among its supertypes, and its display: the ID of
// its supertype at each depth. So a test for a subtype is one load and one comparison.

// A typeTest is a chain of conditions, each of which may settle whether a reference has a type.
// Its outcome is 1 or 0. With a trap code it is a cast, which traps in place of giving 0.
type typeTest struct {
	code     trap.Code
	done     *ssa.Block   // where the outcomes meet; nil until a condition branches
	outcomes [4]ssa.Value // by predecessor of done
}

// The outcomes of a test.
const (
	fails  uint64 = 0
	passes uint64 = 1
)

// settleIf ends the test with the given outcome if cond is not zero.
func (l *Lowerer) settleIf(t *typeTest, cond ssa.Value, outcome uint64) {
	if outcome == fails && t.code != trap.None {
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
func (l *Lowerer) conclude(t *typeTest, holds ssa.Value) ssa.Value {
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

// kindsOf gives the kinds of object that an abstract type includes.
var kindsOf = map[wasm.HeapType]uint64{
	wasm.HeapEq:     layout.KindStruct | layout.KindArray,
	wasm.HeapStruct: layout.KindStruct,
	wasm.HeapArray:  layout.KindArray,
}

// testType returns whether ref has the type typ or, given a code, traps if not.
func (l *Lowerer) testType(ref ssa.Value, typ wasm.ValType, code trap.Code) ssa.Value {
	t := &typeTest{code: code}
	heap := typ.Heap()
	ifNull := fails
	if typ.Nullable() {
		ifNull = passes
	}
	switch heap {
	case wasm.HeapAny, wasm.HeapExtern, wasm.HeapFunc, wasm.HeapExn:
		// A top type has every reference but null.
		notNull := l.BinaryConst(ssa.Ne, ref, 0)
		return l.conclude(t, l.BinaryConst(ssa.Or, notNull, ifNull))
	case wasm.HeapNone, wasm.HeapNoExtern, wasm.HeapNoFunc, wasm.HeapNoExn:
		// A bottom type has at most null.
		return l.conclude(t, l.BinaryConst(ssa.And, l.isNull(ref), ifNull))
	}
	// Null lacks the i31 tag, so it fails a test for that without a condition of its own.
	if heap != wasm.HeapI31 || typ.Nullable() {
		l.settleIf(t, l.isNull(ref), ifNull)
	}
	if isFunction := l.TypeOf(ref) != ssa.Ref; isFunction {
		return l.requireType(l.funcTypeID(l.record(ref)), uint32(heap), t)
	}
	isI31 := l.BinaryConst(ssa.And, l.bitsOf(ref), layout.I31Tag)
	switch heap {
	case wasm.HeapI31:
		return l.conclude(t, isI31)
	case wasm.HeapEq:
		l.settleIf(t, isI31, passes)
	default:
		l.settleIf(t, isI31, fails)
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
	descriptors := l.storeBase(layout.Descriptors)
	descriptor := l.Binary(ssa.Add, descriptors, l.wide(id))
	return l.Load(ssa.I32, ssa.SpaceFrozen, descriptor, offset)
}

// requireType concludes t with whether id is the type of the given index, or one of its subtypes.
func (l *Lowerer) requireType(id ssa.Value, index uint32, t *typeTest) ssa.Value {
	if wanted := l.module.Canon[index]; !wanted.Final {
		depth := uint64(wanted.Depth)
		if depth >= layout.MinDisplay { // not every display is that long
			actualDepth := l.descriptorField(id, layout.DescriptorDepth)
			l.settleIf(t, l.BinaryConst(ssa.LtU, actualDepth, depth), fails)
		}
		const idBytes = 4
		id = l.descriptorField(id, layout.DescriptorDisplay+idBytes*depth)
	}
	wantedID := l.fixed(ssa.I32, l.module.layout.Type(index))
	return l.conclude(t, l.Binary(ssa.Eq, id, wantedID))
}
