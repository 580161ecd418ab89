package validate

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// An environment is what instructions are checked against; the specification calls it the
// context. Its index spaces do not change while bodies are checked.
type environment struct {
	*Module
	allowed     wasm.Features
	referable   []bool // by function index: a declaration names it, so ref.func in a body may too
	defaultable []bool // by type index: every field has a default value
}

// An itemChecker has the checks of types and indices that both phases need. It blames a fault on
// the item at its place, such as one import or one function.
type itemChecker struct {
	*environment
	place
}

// unknown is the type of an operand that unreachable code pops from an empty stack. It matches
// every type. The specification calls it bot.
const unknown wasm.ValType = 0

// unknownRef is the type of such an operand once it is known to be a reference. It matches every
// reference type.
var unknownRef = wasm.Ref(math.MinInt32, false)

// matches reports whether a value of type t may be used where super is expected.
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

// hasDefault reports whether t has a default value, as all types but non-null references do.
func hasDefault(t wasm.ValType) bool { return !t.IsRef() || t.Nullable() }

func (s *itemChecker) checkMatch(what string, t, super wasm.ValType) {
	if !s.matches(t, super) {
		s.fail("type mismatch: %s must match %s but is %s", what, super, t)
	}
}

func (s *itemChecker) checkValType(t wasm.ValType) { s.checkValTypeBelow(t, len(s.Types)) }

// checkValTypeBelow checks that t is allowed, and that any type index in it is less than types.
func (s *itemChecker) checkValTypeBelow(t wasm.ValType, types int) {
	if !t.IsRef() && t != wasm.V128 {
		return
	}
	s.requireForType(t)
	if t.IsRef() && !t.Heap().IsAbstract() {
		s.checkIndex("type", uint32(t.Heap()), types)
	}
}

// defType returns the defined type with the given index, which must be of the given kind.
func (s *itemChecker) defType(index uint32, kind wasm.TypeKind) *wasm.DefType {
	s.checkIndex("type", index, len(s.Types))
	t := &s.Types[index]
	if t.Kind != kind {
		s.fail("type mismatch: expected %s type but type %d is %s type", kind, index, t.Kind)
	}
	return t
}

func (s *itemChecker) funcType(index uint32) *wasm.FuncType {
	return &s.defType(index, wasm.FuncKind).Func
}

func (s *itemChecker) checkTagType(index uint32) {
	if results := s.funcType(index).Results; len(results) > 0 {
		s.fail("non-empty tag result type: expected [] but found %s", typeList(results))
	}
}

func (s *itemChecker) checkLimits(l wasm.Limits, what string, most uint64, unit string) {
	maxTooLarge := l.HasMax && l.Max > most
	if l.Min > most || maxTooLarge {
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

func (s *itemChecker) checkTableType(t wasm.TableType) {
	if t.Elem != wasm.FuncRef { // which tables held before it was the type of a value
		s.checkValType(t.Elem)
	}
	s.checkLimits(t.Limits, "table", maxIndex(t.Limits), "elements")
}

func (s *itemChecker) checkMemoryType(t wasm.MemoryType) {
	const bytePageShift, standardPageShift = 0, 16
	var maxPages uint64
	switch shift := t.PageShift(); shift {
	case bytePageShift:
		maxPages = maxIndex(t.Limits) // one short of the address space, so that memory.size can say it
	case standardPageShift:
		maxPages = maxIndex(t.Limits)>>shift + 1
	default:
		s.fail("invalid custom page size: 2^%d, expected 1 or 65536", shift)
	}
	unit := "pages (4GiB)"
	if t.Is64 {
		unit = "pages (16EiB)"
	}
	s.checkLimits(t.Limits, "memory", maxPages, unit)
	if t.Shared && !t.HasMax {
		s.fail("shared memory must have maximum")
	}
}
