package validate

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// An environment is a module with what its instructions are checked against.
// It does not change while bodies are checked.
type environment struct {
	*Module
	declared    []bool // by function: ref.func may name it
	defaultable []bool // by type: every field has a default value
}

// A scope checks types, and looks up indices, for the item at its place.
type scope struct {
	*environment
	place
}

// Unreachable code has operands of these two types, which match any type and
// any reference type.
const unknown wasm.ValType = 0

var unknownRef = wasm.Ref(math.MinInt32, false)

func (e *environment) matches(t, super wasm.ValType) bool {
	return t == super || t == unknown || e.isSubtype(t, super)
}

func (e *environment) isSubtype(t, super wasm.ValType) bool {
	if t == unknownRef {
		return super.IsRef()
	}
	return canon.Resolve(e.Canon, t).Matches(canon.Resolve(e.Canon, super))
}

func (e *environment) allMatch(types, supers []wasm.ValType) bool {
	if len(types) != len(supers) {
		return false
	}
	for i, t := range types {
		if !e.matches(t, supers[i]) {
			return false
		}
	}
	return true
}

// top returns the type of all references in t's hierarchy.
func (e *environment) top(t wasm.ValType) wasm.ValType {
	return wasm.Ref(canon.Resolve(e.Canon, t).Top(), true)
}

func hasDefault(t wasm.ValType) bool { return !t.IsRef() || t.Nullable() }

func (s *scope) checkMatch(what string, t, super wasm.ValType) {
	if !s.matches(t, super) {
		s.fail("type mismatch: %s must match %s but is %s", what, super, t)
	}
}

func (s *scope) checkValType(t wasm.ValType) { s.checkValTypeBelow(t, len(s.Types)) }

func (s *scope) checkValTypeBelow(t wasm.ValType, types int) {
	if t.IsRef() && !t.Heap().IsAbstract() {
		s.checkIndex("type", uint32(t.Heap()), types)
	}
}

func (s *scope) defType(index uint32, kind wasm.TypeKind) *wasm.DefType {
	s.checkIndex("type", index, len(s.Types))
	t := &s.Types[index]
	if t.Kind != kind {
		s.fail("type mismatch: expected %s type but type %d is %s type", kind, index, t.Kind)
	}
	return t
}

func (s *scope) funcType(index uint32) *wasm.FuncType { return &s.defType(index, wasm.FuncKind).Func }

func (s *scope) checkTagType(index uint32) {
	if results := s.funcType(index).Results; len(results) > 0 {
		s.fail("non-empty tag result type: expected [] but found %s", list(results))
	}
}

func (s *scope) checkLimits(l wasm.Limits, what string, most uint64, unit string) {
	if l.Min > most || l.HasMax && l.Max > most {
		s.fail("%s size must be at most %d %s, found %s", what, most, unit, l)
	}
	if l.HasMax && l.Min > l.Max {
		s.fail("size minimum must not be greater than maximum: found %d and %d", l.Min, l.Max)
	}
}

func maxIndex(l wasm.Limits) uint64 {
	if l.Is64 {
		return math.MaxUint64
	}
	return math.MaxUint32
}

func (s *scope) checkTableType(t wasm.TableType) {
	s.checkValType(t.Elem)
	s.checkLimits(t.Limits, "table", maxIndex(t.Limits), "elements")
}

func (s *scope) checkMemoryType(t wasm.MemoryType) {
	pages, unit := maxIndex(t.Limits), "pages (4GiB)"
	switch shift := t.PageShift(); shift {
	case 0:
	case 16:
		pages = pages>>shift + 1
	default:
		s.fail("invalid custom page size: 2^%d, expected 1 or 65536", shift)
	}
	if t.Is64 {
		unit = "pages (16EiB)"
	}
	s.checkLimits(t.Limits, "memory", pages, unit)
	if t.Shared && !t.HasMax {
		s.fail("shared memory must have maximum")
	}
}
