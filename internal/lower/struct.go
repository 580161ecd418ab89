package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// objectAddress depends on the heap's base as it is since the last safepoint, so
// no address of an object is ever reused across one.
func (l *Lowerer) objectAddress(ref ir.Value) ir.Value {
	return l.Emit(ir.Inst{Op: ir.HeapAddress, Type: ir.I64, Args: [3]ir.Value{l.storeAddress(layout.HeapBase), ref}})
}

// allocate returns a zeroed object of size bytes, an I64, and its address. The
// context holds its type at the given offset.
func (l *Lowerer) allocate(size ir.Value, typeOffset uint32) (ref, address ir.Value) {
	heap := l.storeAddress(layout.HeapBase)
	cursor := l.Load(ir.I32, ir.SpaceHeap, heap, layout.HeapCursor)
	limit := l.Load(ir.I32, ir.SpaceHeap, heap, layout.HeapLimit)
	end := l.Binary(ir.Add, l.wide(cursor), size)
	fits, collect, done := l.NewBlock(), l.NewBlock(), l.NewBlock()
	if bytes, ok := l.Scalar(size); ok && bytes <= layout.MaxInlineObject {
		end = l.BinaryConst(ir.Add, cursor, bytes)
	} else {
		limit = l.wide(limit)
	}
	l.Branch(l.Binary(ir.LeU, end, limit), fits, collect, ir.FirstLikely)

	l.Continue(fits)
	l.Store(ir.I32, ir.SpaceHeap, heap, layout.HeapCursor, end)
	l.Jump(done)

	l.Continue(collect)
	fresh := l.perform(ir.Inst{Op: ir.Allocate, Type: ir.I32}, size)
	l.Jump(done)

	ref = l.Unary(ir.Reinterpret, ir.Ref, l.join(done, cursor, fresh))
	address = l.objectAddress(ref)
	l.Store(ir.I32, ir.SpaceHeap, address, layout.ObjectType, l.fixed(ir.I32, typeOffset))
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
func (m *Module) placeFields(inst ir.Inst) *placement {
	index := inst.Index()
	if inst.Op.Class() == ir.ClassException {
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

func (l *Lowerer) structure(v ir.Value, inst ir.Inst) ir.Value {
	switch inst.Op {
	case ir.StructNew, ir.StructNewDefault:
		return l.newStruct(v, inst, l.module.layout.Type(inst.Index()))
	case ir.ExnNew:
		return l.newStruct(v, inst, l.module.layout.Tag(inst.Index()))
	case ir.ExnIs:
		return l.Binary(ir.Eq, l.typeID(inst.Args[0]), l.fixed(ir.I32, l.module.layout.Tag(inst.Index())))
	case ir.ExnGet:
	default:
		l.checkNotNull(inst.Args[0], trap.NullStruct)
	}
	f, address := l.module.placeFields(inst).fields[inst.Imm], l.objectAddress(inst.Args[0])
	if inst.Op == ir.StructSet {
		l.storeField(f, address, inst.Args[1])
		return ir.None
	}
	return l.loadField(f, address, inst.Op == ir.StructGetS)
}

func (l *Lowerer) newStruct(v ir.Value, inst ir.Inst, typeOffset uint32) ir.Value {
	placed := l.module.placeFields(inst)
	ref, address := l.allocate(l.Const(ir.I64, layout.ObjectSize(uint64(placed.end))), typeOffset)
	for i, x := range l.Args(v) {
		l.initField(placed.fields[i], address, x)
	}
	return ref
}

func (l *Lowerer) loadField(f field, address ir.Value, signed bool) ir.Value {
	shape := l.typeOf(f.Type)
	load := ir.Inst{Op: ir.Load, Type: holderOf(shape), Shape: shape, Aux: ir.SpaceAux(ir.SpaceFrozen), Imm: uint64(f.offset), Args: [3]ir.Value{address}}
	if f.Mutable {
		load.Aux = ir.SpaceAux(ir.SpaceHeap)
	}
	if signed {
		load.Op = ir.LoadS
	}
	return l.Emit(load)
}

func (l *Lowerer) storeField(f field, address, x ir.Value) {
	l.Store(l.typeOf(f.Type), ir.SpaceHeap, address, uint64(f.offset), x)
}

func (l *Lowerer) initField(f field, address, x ir.Value) {
	if !l.isZero(x) {
		l.storeField(f, address, x)
	}
}

func (l *Lowerer) isZero(x ir.Value) bool {
	return l.Inst(x).Op == ir.Const && l.ConstBits(x) == [2]uint64{}
}
