package interp

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/numeric"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// onNull is the trap for each operation whose first operand must not be null.
var onNull = [ir.NumOps]trap.Code{
	ir.RefAsNonNull: trap.NullReference,
	ir.I31GetS:      trap.NullI31,
	ir.I31GetU:      trap.NullI31,
	ir.StructGet:    trap.NullStruct,
	ir.StructGetS:   trap.NullStruct,
	ir.StructGetU:   trap.NullStruct,
	ir.StructSet:    trap.NullStruct,
	ir.ArrayLen:     trap.NullArray,
}

// performOnReference is perform for what makes or looks into references.
func (m *machine) performOnReference(op ir.Op, site *site, slots []uint64) (err error) {
	s, instance, ref := m.store, m.instance, uint32(slots[0])
	if ref == 0 && onNull[op] != trap.None {
		return onNull[op]
	}
	switch op {
	case ir.StructGet, ir.StructGetS, ir.StructGetU, ir.StructSet:
		field := &instance.Type(site.aux).Fields[site.imm]
		m.moveField(op, ref+field.Offset, field.Size, slots, slots[1:])
		return nil
	case ir.ExnGet:
		field := &instance.Tags[site.aux].Object.Fields[site.imm]
		m.moveField(op, ref+field.Offset, field.Size, slots, nil)
		return nil
	case ir.ArrayGet, ir.ArrayGetS, ir.ArrayGetU, ir.ArraySet:
		size := instance.Type(site.aux).Fields[0].Size
		offset, err := s.Element(ref, uint32(slots[1]), size)
		if err == nil {
			m.moveField(op, offset, size, slots, slots[2:])
		}
		return err
	case ir.StructNew:
		ref, err = s.NewObject(instance.Type(site.aux), slots)
	case ir.StructNewDefault:
		ref, err = s.NewObject(instance.Type(site.aux), nil)
	case ir.ExnNew:
		ref, err = s.NewObject(&instance.Tags[site.aux].Object, slots)
	case ir.ArrayNewFixed:
		ref, err = s.NewArrayOf(instance.Type(site.aux), slots[:len(site.args)])
	case ir.ArrayLen:
		ref = s.Heap.Length(ref)
	case ir.ExnIs:
		ref = uint32(numeric.Bool(s.Heap.TypeID(ref) == instance.Tags[site.aux].Object.ID))
	case ir.RefFunc:
		ref = instance.FuncRef(site.aux)
	case ir.RefTest:
		ref = uint32(numeric.Bool(instance.Matches(ref, wasm.ValType(site.imm))))
	case ir.RefCast:
		if !instance.Matches(ref, wasm.ValType(site.imm)) {
			return trap.CastFailure
		}
	case ir.RefI31:
		ref = ref<<1 | layout.I31Tag
	case ir.I31GetS:
		ref = uint32(int32(ref) >> 1)
	case ir.I31GetU:
		ref >>= 1
	case ir.RefAsNonNull:
	default:
		panic("interp: the translator has made a " + op.String())
	}
	slots[0] = uint64(ref)
	return err
}

// moveField reads a field or an element into result, or sets it to value.
func (m *machine) moveField(op ir.Op, offset, size uint32, result, value []uint64) {
	switch heap := &m.store.Heap; op {
	case ir.StructSet, ir.ArraySet:
		heap.StoreSlots(offset, size, value)
	case ir.StructGetS, ir.ArrayGetS:
		result[0] = uint64(uint32(numeric.SignExtend(heap.Load(offset, size), 8*uint64(size))))
	default:
		heap.LoadSlots(offset, size, result)
	}
}
