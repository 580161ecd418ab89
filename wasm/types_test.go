package wasm

import "testing"

func TestReferencesKeepTheirParts(t *testing.T) {
	for _, heap := range []HeapType{HeapExn, HeapFunc, HeapNoExn, 0, 1, 1<<32 - 1} {
		for _, nullable := range []bool{false, true} {
			ref := Ref(heap, nullable)
			if !ref.IsRef() || ref.Heap() != heap || ref.Nullable() != nullable {
				t.Errorf("Ref(%v, %v) is %v", heap, nullable, ref)
			}
		}
	}
}

func TestOnlyPackedTypesAreWidened(t *testing.T) {
	for field, want := range map[ValType]ValType{I8: I32, I16: I32, I32: I32, F64: F64, V128: V128, AnyRef: AnyRef} {
		if got := field.Unpacked(); got != want {
			t.Errorf("%v is unpacked to %v, want %v", field, got, want)
		}
	}
}

func TestMemoryTypes(t *testing.T) {
	for _, test := range []struct {
		memory MemoryType
		index  ValType
		shift  uint32
	}{
		{MemoryType{}, I32, 16},
		{MemoryType{Limits: Limits{Is64: true}, HasPageSize: true}, I64, 0},
	} {
		if test.memory.IndexType() != test.index || test.memory.PageShift() != test.shift {
			t.Errorf("%v has the index type %v and the page shift %d", test.memory, test.memory.IndexType(), test.memory.PageShift())
		}
	}
}
