package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A placement is the layout of a struct, or of an exception's payload.
type placement struct {
	fields []field
	end    uint32 // the offset after the last field
}

// placeFields returns the layout of the object that inst names. Two workers may compute it at
// the same time, and get equal results.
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
	// An exception's type has only parameters, and a struct's only fields.
	for _, t := range m.Types[index].Func.Params {
		place(wasm.FieldType{Type: t})
	}
	for _, t := range m.Types[index].Fields {
		place(t)
	}
	m.placements[index].Store(p)
	return p
}

// structure lowers the operations on structs and exceptions. An exception is a struct that has
// its tag in place of a type ID, and its payload as fields.
func (l *Lowerer) structure(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.StructNew, ssa.StructNewDefault:
		return l.newStruct(v, inst, l.module.layout.Type(inst.Index()))
	case ssa.ExnNew:
		return l.newStruct(v, inst, l.module.layout.Tag(inst.Index()))
	case ssa.ExnIs:
		tag := l.typeID(inst.Args[0])
		return l.Binary(ssa.Eq, tag, l.fixed(ssa.I32, l.module.layout.Tag(inst.Index())))
	}
	// What remains reads or writes one field. A caught exception is never null.
	object := inst.Args[0]
	if inst.Op != ssa.ExnGet {
		l.checkNotNull(object, trap.NullStruct)
	}
	f := l.module.placeFields(inst).fields[inst.Imm]
	address := l.objectAddress(object)
	if inst.Op == ssa.StructSet {
		l.storeField(f, address, inst.Args[1])
		return ssa.None
	}
	return l.loadField(f, address, inst.Op == ssa.StructGetS)
}

func (l *Lowerer) newStruct(v ssa.Value, inst ssa.Inst, typeOffset uint32) ssa.Value {
	placed := l.module.placeFields(inst)
	size := l.Const(ssa.I64, layout.ObjectSize(uint64(placed.end)))
	ref, address := l.allocate(size, typeOffset)
	for i, x := range l.Args(v) {
		l.initField(placed.fields[i], address, x)
	}
	return ref
}
