package store

import (
	"maps"
	"math"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// A Type is a type that has a descriptor in its store.
type Type struct {
	ID   layout.TypeID
	Kind uint32      // one of layout's
	Def  *canon.Type // of a function, a struct or an array
	Tag  *Tag        // of an exception
	// Fields are a struct's fields, an exception's payload or an array's first element.
	Fields []Field
	Size   uint32 // of a struct or an exception

	traced []uint32 // the slots that hold traced references, when Fields are in slots
}

// A Field is a place in an object.
type Field struct {
	Offset, Size uint32
	Type         canon.ValType
}

// minDescriptor is the length of the shortest descriptor, in uint32s.
const minDescriptor = layout.DescriptorDisplay/4 + layout.MinDisplay

// Type returns the type with the given index in the instance's module.
func (in *Instance) Type(index uint32) *Type {
	if in.types[index] == nil {
		in.types[index] = in.Store.Define(in.Module.Canon[index])
	}
	return in.types[index]
}

// Type returns the type with the given ID.
func (s *Store) Type(id layout.TypeID) *Type { return s.types[heap.TypeIndex(id)] }

// TypeOf returns the type of a heap object.
func (s *Store) TypeOf(ref uint32) *Type { return s.Type(s.Heap.TypeID(ref)) }

// Define returns the store's Type for def.
func (s *Store) Define(def *canon.Type) *Type {
	if t := s.defined[def]; t != nil {
		return t
	}
	var super *Type
	if def.Super != nil {
		super = s.Define(def.Super)
	}
	t := &Type{Def: def, Kind: kinds[def.Kind]}
	s.describe(t, super)
	if s.defined == nil || s.sharesTypes {
		s.defined = maps.Collect(maps.All(s.defined))
		s.sharesTypes = false
	}
	s.defined[def] = t
	switch def.Kind {
	case wasm.StructKind:
		types := make([]canon.ValType, len(def.Fields))
		for i, field := range def.Fields {
			types[i] = field.Type
		}
		s.placeFields(t, types)
	case wasm.ArrayKind:
		elem := def.Fields[0].Type
		t.Fields = []Field{{layout.ArrayElems, layout.FieldSize(elem.ValType), elem}}
		t.traced = tracedSlots([]canon.ValType{elem})
		s.Heap.Define(t.ID, heap.Shape{ElemSize: t.Fields[0].Size, TracedElem: Traced(elem)})
	}
	return t
}

var kinds = [...]uint32{wasm.FuncKind: layout.KindFunc, wasm.StructKind: layout.KindStruct, wasm.ArrayKind: layout.KindArray}

// describe gives t an ID and a descriptor.
func (s *Store) describe(t, super *Type) {
	t.ID = uint32(len(s.descriptors)) * 4
	var ancestors []uint32
	if super != nil {
		ancestors = s.descriptors[(super.ID+layout.DescriptorDisplay)/4:][:super.Def.Depth+1]
	}
	capacity := cap(s.descriptors)
	s.descriptors = append(s.descriptors, t.Kind, uint32(len(ancestors)))
	s.descriptors = append(append(s.descriptors, ancestors...), t.ID)
	s.descriptors = append(s.descriptors, make([]uint32, max(0, layout.MinDisplay-len(ancestors)-1))...)
	if cap(s.descriptors) != capacity {
		s.publishAll()
	}
	for len(s.types) < int(heap.TypeIndex(t.ID)) {
		s.types = append(s.types, nil)
	}
	s.types = append(s.types, t)
}

// placeFields lays out a struct or an exception.
func (s *Store) placeFields(t *Type, types []canon.ValType) {
	var refs []uint32
	offset, end := uint32(0), uint32(layout.FirstField)
	t.Fields = make([]Field, len(types))
	for i, field := range types {
		offset, end = layout.PlaceField(end, field.ValType)
		t.Fields[i] = Field{offset, end - offset, field}
		if Traced(field) {
			refs = append(refs, offset)
		}
	}
	t.Size = uint32(layout.ObjectSize(uint64(end)))
	t.traced = tracedSlots(types)
	s.Heap.Define(t.ID, heap.Shape{Size: t.Size, Refs: refs})
}

// Traced reports whether the collector follows values of type t.
func Traced(t canon.ValType) bool { return t.IsRef() && t.Top() != wasm.HeapFunc }

// Slots returns the number of slots that values of the given types take.
func Slots(types []canon.ValType) int {
	n := len(types)
	for _, t := range types {
		if t.ValType == wasm.V128 {
			n++
		}
	}
	return n
}

// tracedSlots lists the slots that hold traced references.
func tracedSlots(types []canon.ValType) (traced []uint32) {
	slot := 0
	for i, t := range types {
		if Traced(t) {
			traced = append(traced, uint32(slot))
		}
		slot += Slots(types[i : i+1])
	}
	return traced
}

// Narrow clears the upper half of each slot that holds 32 bits. Compiled code
// relies on that to keep addresses within a memory.
func Narrow(types []canon.ValType, slots []uint64) {
	slot := 0
	for i := range types {
		switch types[i].ValType {
		case wasm.I32, wasm.F32:
			slots[slot] &= math.MaxUint32
		case wasm.V128:
			slot++
		}
		slot++
	}
}
