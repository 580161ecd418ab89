package interp

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// onNull is the trap for each operation whose first operand must not be null.
var onNull = [ssa.NumOps]trap.Code{
	ssa.RefAsNonNull: trap.NullReference,
	ssa.I31GetS:      trap.NullI31,
	ssa.I31GetU:      trap.NullI31,
	ssa.StructGet:    trap.NullStruct,
	ssa.StructGetS:   trap.NullStruct,
	ssa.StructGetU:   trap.NullStruct,
	ssa.StructSet:    trap.NullStruct,
	ssa.ArrayLen:     trap.NullArray,
}

// performOnReference is the part of perform for the operations that make or inspect references.
func (m *machine) performOnReference(op ssa.Op, site *site, slots []uint64) (err error) {
	s, instance := m.store, m.instance
	ref := uint32(slots[0]) // the first operand, and then the result
	if ref == 0 && onNull[op] != trap.None {
		return onNull[op]
	}
	switch op {
	case ssa.StructGet, ssa.StructGetS, ssa.StructGetU, ssa.StructSet:
		field := &instance.Type(site.aux).Fields[site.imm]
		m.moveField(op, ref+field.Offset, field.Size, slots, slots[1:])
		return nil
	case ssa.ExnGet:
		field := &instance.Tags[site.aux].Object.Fields[site.imm]
		m.moveField(op, ref+field.Offset, field.Size, slots, nil)
		return nil
	case ssa.ArrayGet, ssa.ArrayGetS, ssa.ArrayGetU, ssa.ArraySet:
		size := instance.Type(site.aux).Fields[0].Size
		offset, err := s.Element(ref, uint32(slots[1]), size)
		if err == nil {
			m.moveField(op, offset, size, slots, slots[2:])
		}
		return err
	case ssa.StructNew:
		ref, err = s.NewObject(instance.Type(site.aux), slots)
	case ssa.StructNewDefault:
		ref, err = s.NewObject(instance.Type(site.aux), nil)
	case ssa.ExnNew:
		ref, err = s.NewObject(&instance.Tags[site.aux].Object, slots)
	case ssa.ArrayNewFixed:
		ref, err = s.NewArrayOf(instance.Type(site.aux), slots[:len(site.args)])
	case ssa.ArrayLen:
		ref = s.Heap.Length(ref)
	case ssa.ExnIs:
		ref = uint32(numeric.Bool(s.Heap.TypeID(ref) == instance.Tags[site.aux].Object.ID))
	case ssa.RefFunc:
		ref = instance.FuncRef(site.aux)
	case ssa.RefTest:
		ref = uint32(numeric.Bool(instance.Matches(ref, wasm.ValType(site.imm))))
	case ssa.RefCast:
		if !instance.Matches(ref, wasm.ValType(site.imm)) {
			return trap.CastFailure
		}
	case ssa.RefI31:
		ref = ref<<1 | layout.I31Tag
	case ssa.I31GetS:
		ref = uint32(int32(ref) >> 1)
	case ssa.I31GetU:
		ref >>= 1
	case ssa.RefAsNonNull:
	default:
		panic("interp: the translator has made a " + op.String())
	}
	slots[0] = uint64(ref)
	return err
}

// moveField reads a field or an element into result, or sets it to value.
func (m *machine) moveField(op ssa.Op, offset, size uint32, result, value []uint64) {
	heap := &m.store.Heap
	switch op {
	case ssa.StructSet, ssa.ArraySet:
		heap.StoreSlots(offset, size, value)
	case ssa.StructGetS, ssa.ArrayGetS:
		result[0] = uint64(uint32(numeric.SignExtend(heap.Load(offset, size), 8*uint64(size))))
	default:
		heap.LoadSlots(offset, size, result)
	}
}
