package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// objectAddress depends on the heap's base as it is since the last safepoint, so
// no address of an object is ever reused across one.
func (l *Lowerer) objectAddress(ref ssa.Value) ssa.Value {
	return l.Emit(ssa.Inst{Op: ssa.HeapAddress, Type: ssa.I64, Args: [3]ssa.Value{l.storeAddress(layout.HeapBase), ref}})
}

// allocate returns a zeroed object of size bytes, an I64, and its address. The
// context holds its type at the given offset.
func (l *Lowerer) allocate(size ssa.Value, typeOffset uint32) (ref, address ssa.Value) {
	heap := l.storeAddress(layout.HeapBase)
	cursor := l.Load(ssa.I32, ssa.SpaceHeap, heap, layout.HeapCursor)
	limit := l.Load(ssa.I32, ssa.SpaceHeap, heap, layout.HeapLimit)
	end := l.Binary(ssa.Add, l.wide(cursor), size)
	fits, collect, done := l.NewBlock(), l.NewBlock(), l.NewBlock()
	if bytes, ok := l.Scalar(size); ok && bytes <= layout.MaxInlineObject {
		end = l.BinaryConst(ssa.Add, cursor, bytes)
	} else {
		limit = l.wide(limit)
	}
	l.Branch(l.Binary(ssa.LeU, end, limit), fits, collect, ssa.FirstLikely)

	l.Continue(fits)
	l.Store(ssa.I32, ssa.SpaceHeap, heap, layout.HeapCursor, end)
	l.Jump(done)

	l.Continue(collect)
	fresh := l.perform(ssa.Inst{Op: ssa.Allocate, Type: ssa.I32}, size)
	l.Jump(done)

	ref = l.Unary(ssa.Reinterpret, ssa.Ref, l.join(done, cursor, fresh))
	address = l.objectAddress(ref)
	l.Store(ssa.I32, ssa.SpaceHeap, address, layout.ObjectType, l.fixed(ssa.I32, typeOffset))
	return ref, address
}

// A field is a place in an object, at an offset from some address.
type field struct {
	wasm.FieldType
	offset uint32
}

// A placement is the layout of a struct, or of an exception's payload.
type placement struct {
	fields []field
	end    uint32 // of the last
}

// placeFields returns the layout of the object that inst names.
func (m *Module) placeFields(inst ssa.Inst) *placement {
	index := inst.Index()
	if inst.Op.Class() == ssa.ClassException {
		index = m.TagTypes[index]
	}
	if known := m.placements[index].Load(); known != nil {
		return known
	}
	p := &placement{end: layout.FirstField}
	place := func(t wasm.FieldType) {
		f := field{FieldType: t}
		f.offset, p.end = layout.PlaceField(p.end, t.Type)
		p.fields = append(p.fields, f)
	}
	for _, t := range m.Types[index].Func.Params {
		place(wasm.FieldType{Type: t})
	}
	for _, t := range m.Types[index].Fields {
		place(t)
	}
	m.placements[index].Store(p)
	return p
}

func (l *Lowerer) structure(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.StructNew, ssa.StructNewDefault:
		return l.newStruct(v, inst, l.module.layout.Type(inst.Index()))
	case ssa.ExnNew:
		return l.newStruct(v, inst, l.module.layout.Tag(inst.Index()))
	case ssa.ExnIs:
		return l.Binary(ssa.Eq, l.typeID(inst.Args[0]), l.fixed(ssa.I32, l.module.layout.Tag(inst.Index())))
	case ssa.ExnGet:
	default:
		l.checkNotNull(inst.Args[0], trap.NullStruct)
	}
	f, address := l.module.placeFields(inst).fields[inst.Imm], l.objectAddress(inst.Args[0])
	if inst.Op == ssa.StructSet {
		l.storeField(f, address, inst.Args[1])
		return ssa.None
	}
	return l.loadField(f, address, inst.Op == ssa.StructGetS)
}

func (l *Lowerer) newStruct(v ssa.Value, inst ssa.Inst, typeOffset uint32) ssa.Value {
	placed := l.module.placeFields(inst)
	ref, address := l.allocate(l.Const(ssa.I64, layout.ObjectSize(uint64(placed.end))), typeOffset)
	for i, x := range l.Args(v) {
		l.initField(placed.fields[i], address, x)
	}
	return ref
}

func (l *Lowerer) loadField(f field, address ssa.Value, signed bool) ssa.Value {
	shape := l.typeOf(f.Type)
	load := ssa.Inst{Op: ssa.Load, Type: holderOf(shape), Shape: shape, Aux: ssa.SpaceAux(ssa.SpaceFrozen), Imm: uint64(f.offset), Args: [3]ssa.Value{address}}
	if f.Mutable {
		load.Aux = ssa.SpaceAux(ssa.SpaceHeap)
	}
	if signed {
		load.Op = ssa.LoadS
	}
	return l.Emit(load)
}

func (l *Lowerer) storeField(f field, address, x ssa.Value) {
	l.Store(l.typeOf(f.Type), ssa.SpaceHeap, address, uint64(f.offset), x)
}

func (l *Lowerer) initField(f field, address, x ssa.Value) {
	if !l.isZero(x) {
		l.storeField(f, address, x)
	}
}

func (l *Lowerer) isZero(x ssa.Value) bool {
	return l.Inst(x).Op == ssa.Const && l.ConstBits(x) == [2]uint64{}
}
