package validate

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// The checks in this file refuse what is valid, but belongs to a feature that is not allowed.
// The instruction table says which feature each instruction needs.

// require checks that at least one of the features is allowed. What names the construct that needs it.
func (s *itemChecker) require(anyOf wasm.Features, what string) {
	if s.allowed&anyOf == 0 {
		s.failFeature(anyOf, what)
	}
}

// failFeature blames the first of the features. It does not return.
func (s *itemChecker) failFeature(anyOf wasm.Features, what string) {
	first := anyOf & -anyOf
	err := s.errorf("feature %q is disabled: found %s", first, what)
	err.Feature = first
	panic(failure{err})
}

// requireForType checks the features of a vector or reference type.
func (s *itemChecker) requireForType(t wasm.ValType) {
	needs := featuresOfType(t)
	if !s.allowed.Has(needs) {
		s.failFeature(needs&^s.allowed, fmt.Sprint("the type ", t))
	}
}

// featuresOfType returns all the features that a vector or reference type needs.
func featuresOfType(t wasm.ValType) wasm.Features {
	if t == wasm.V128 {
		return wasm.SIMD
	}
	needs := wasm.ReferenceTypes
	if !t.Nullable() {
		needs |= wasm.FunctionReferences
	}
	switch heap := t.Heap(); {
	case !heap.IsAbstract():
		return needs | wasm.FunctionReferences
	case heap == wasm.HeapFunc || heap == wasm.HeapExtern:
		return needs
	case heap == wasm.HeapExn || heap == wasm.HeapNoExn:
		return needs | wasm.Exceptions
	}
	return needs | wasm.GC
}

// requireForDefType checks the form of the defined type with an index, in a group of groupSize types.
func (s *itemChecker) requireForDefType(index, groupSize int) {
	t := &s.Types[index]
	switch {
	case t.Kind == wasm.StructKind:
		s.require(wasm.GC, "a struct type")
	case t.Kind == wasm.ArrayKind:
		s.require(wasm.GC, "an array type")
	case !t.Final || len(t.Supers) > 0:
		s.require(wasm.GC, "a sub type")
	case groupSize > 1 || refersTo(t.Func.Params, index) || refersTo(t.Func.Results, index):
		s.require(wasm.GC, "a recursive type")
	}
	if len(t.Func.Results) > 1 {
		s.require(wasm.MultiValue, "multiple result types")
	}
}

func refersTo(types []wasm.ValType, index int) bool {
	for _, t := range types {
		if t.IsRef() && t.Heap() == wasm.HeapType(index) {
			return true
		}
	}
	return false
}

// requireForTable checks the table that is about to be added to the index space.
func (s *itemChecker) requireForTable(t wasm.TableType) {
	if len(s.TableTypes) > 0 {
		s.require(wasm.ReferenceTypes, "a second table")
	}
	if t.Is64 {
		s.require(wasm.Memory64, "a 64-bit table")
	}
}

// requireForMemory checks the memory that is about to be added to the index space.
func (s *itemChecker) requireForMemory(t wasm.MemoryType) {
	if len(s.MemoryTypes) > 0 {
		s.require(wasm.MultiMemory, "a second memory")
	}
	if t.Is64 {
		s.require(wasm.Memory64, "a 64-bit memory")
	}
	if t.Shared {
		s.require(wasm.Threads, "a shared memory")
	}
	if t.HasPageSize {
		s.require(wasm.CustomPageSizes, "a page size")
	}
}

// requireForLinkedGlobal checks a global that is imported or exported.
func (s *itemChecker) requireForLinkedGlobal(t wasm.GlobalType) {
	if t.Mutable {
		s.require(wasm.MutableGlobals, "a mutable global")
	}
}

func (s *itemChecker) requireForElem(elem *wasm.Elem) {
	switch {
	case elem.Mode != wasm.Active:
		s.require(wasm.BulkMemory, "a segment that is not active")
	case len(elem.Exprs) > 0:
		s.require(wasm.BulkMemory, "a segment of expressions")
	}
}
