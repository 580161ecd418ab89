package wasm

import (
	"fmt"
	"testing"
)

func TestStrings(t *testing.T) {
	for want, value := range map[string]fmt.Stringer{
		"v128":                        V128,
		"funcref":                     FuncRef,
		"nullexnref":                  Ref(HeapNoExn, true),
		"(ref i31)":                   Ref(HeapI31, false),
		"(ref null 4294967295)":       Ref(1<<32-1, true),
		"i64 1 2 shared (pagesize 1)": MemoryType{Limits{1, 2, true, true}, true, true, 0},
		"tag":                         ExternTag,
		"array":                       ArrayKind,
	} {
		if got := value.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
