package wasm

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

func (m *Module) resolve(t wasm.ValType) canon.ValType { return canon.Resolve(m.Canon, t) }

// isSubtype reports whether t's heap type is a subtype of super's. It ignores nullability.
func (m *Module) isSubtype(t, super wasm.ValType) bool {
	return m.resolve(t).Matches(m.resolve(nullable(super)))
}

// leastUpperBound returns the most precise nullable type that both references have.
func (m *Module) leastUpperBound(t, other wasm.ValType) wasm.ValType {
	if t == untypedNull || m.isSubtype(t, other) {
		return nullable(other)
	}
	if m.resolve(t).Top() != m.resolve(other).Top() {
		refuse("a value is %v on one path and %v on another", t, other)
	}
	// Climb from t: through its declared supertypes, then its abstract type, then eq and any.
	for !m.isSubtype(other, t) {
		switch heap := t.Heap(); {
		case heap == wasm.HeapEq:
			t = wasm.AnyRef
		case heap.IsAbstract():
			t = wasm.Ref(wasm.HeapEq, true)
		case len(m.Types[heap].Supers) > 0:
			t = refTo(m.Types[heap].Supers[0])
		default:
			t = wasm.Ref(m.Canon[heap].Heap(), true)
		}
	}
	return t
}
