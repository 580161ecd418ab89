package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A reference to an object is its 32-bit offset in the store's heap. The collector may move
// objects, and the heap itself, at any safepoint.

// objectAddress returns the host address of an object. The heap's base is loaded anew after
// each safepoint, so the optimizer cannot reuse an address across one.
func (l *Lowerer) objectAddress(ref ssa.Value) ssa.Value {
	heap := l.storeBase(layout.HeapBase)
	return l.Emit(ssa.Inst{Op: ssa.HeapAddress, Type: ssa.I64, Args: [3]ssa.Value{heap, ref}})
}

// allocate returns a zeroed object and its address. Its size in bytes is an I64, and the context
// holds its type ID at typeOffset. If there is room it only advances the heap's cursor.
// Otherwise Go allocates, and may collect first.
func (l *Lowerer) allocate(size ssa.Value, typeOffset uint32) (ref, address ssa.Value) {
	heap := l.storeBase(layout.HeapBase)
	cursor := l.Load(ssa.I32, ssa.SpaceHeap, heap, layout.HeapCursor)
	limit := l.Load(ssa.I32, ssa.SpaceHeap, heap, layout.HeapLimit)
	end := l.Binary(ssa.Add, l.wide(cursor), size)
	if bytes, ok := l.Scalar(size); ok && bytes <= layout.MaxInlineObject {
		end = l.BinaryConst(ssa.Add, cursor, bytes) // too small to wrap in 32 bits
	} else {
		limit = l.wide(limit)
	}
	fits := l.NewBlock()
	collect := l.NewBlock()
	done := l.NewBlock()
	l.Branch(l.Binary(ssa.LeU, end, limit), fits, collect, ssa.FirstLikely)

	l.Continue(fits)
	l.Store(ssa.I32, ssa.SpaceHeap, heap, layout.HeapCursor, end)
	l.Jump(done)

	l.Continue(collect)
	fresh := l.perform(ssa.Inst{Op: ssa.Allocate, Type: ssa.I32}, size)
	l.Jump(done)

	offset := l.join(done, cursor, fresh)
	ref = l.Unary(ssa.Reinterpret, ssa.Ref, offset)
	address = l.objectAddress(ref)
	l.Store(ssa.I32, ssa.SpaceHeap, address, layout.ObjectType, l.fixed(ssa.I32, typeOffset))
	return ref, address
}

// A field is a place in an object, at an offset from some address.
type field struct {
	wasm.FieldType
	offset uint32
}

func (l *Lowerer) loadField(f field, address ssa.Value, signed bool) ssa.Value {
	space := ssa.SpaceFrozen
	if f.Mutable {
		space = ssa.SpaceHeap
	}
	load := loadInst(l.typeOf(f.Type), space, address, uint64(f.offset))
	if signed {
		load.Op = ssa.LoadS
	}
	return l.Emit(load)
}

func (l *Lowerer) storeField(f field, address, x ssa.Value) {
	l.Store(l.typeOf(f.Type), ssa.SpaceHeap, address, uint64(f.offset), x)
}

// initField sets a field of a new object, which is zero already.
func (l *Lowerer) initField(f field, address, x ssa.Value) {
	if !l.isZero(x) {
		l.storeField(f, address, x)
	}
}

func (l *Lowerer) isZero(x ssa.Value) bool {
	return l.Inst(x).Op == ssa.Const && l.ConstBits(x) == [2]uint64{}
}
