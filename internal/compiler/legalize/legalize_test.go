package legalize

import (
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

func parse(t *testing.T, source string) *ssa.Module {
	t.Helper()
	m, err := tir.ParseModule([]byte("tir 1\n" + source))
	if err == nil {
		err = verify.Module(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// legalized returns the text of m's functions after some passes, which must leave them at a level.
func legalized(t *testing.T, m *ssa.Module, level ssa.Level, passes func(*ssa.Func)) string {
	var out strings.Builder
	for _, s := range m.Symbols {
		if s.Func == nil {
			continue
		}
		var f ssa.Func
		f.CopyFrom(s.Func)
		passes(&f)
		f.Level = level
		if err := verify.Func(&f); err != nil {
			t.Error(err)
		}
		out.WriteString(tir.Print(&f))
	}
	return out.String()
}

func TestWasm(t *testing.T) {
	golden.Run(t, "testdata/wasm_*.ir", func(t *testing.T, source string) string {
		m := parse(t, source)
		w := Wasm{Module: m, Ptr: ssa.I32, StackPointer: 7, StackLimit: UnusedMemory, StackOverflow: 9}
		for i := range m.Symbols {
			w.Index = append(w.Index, uint32(i))
		}
		return legalized(t, m, ssa.Wasm, func(f *ssa.Func) {
			ResolvePointers(f, w.Ptr)
			w.Resolve(f)
			w.ShadowStack(f)
			FoldOffsets(f, UnusedMemory)
			w.NameOverflows(f)
		})
	})
}

func TestNative(t *testing.T) {
	golden.Run(t, "testdata/native_*.ir", func(t *testing.T, source string) string {
		m := parse(t, source)
		n := Native{Module: m, Pending: 99, Throws: MayThrow(m)}
		return legalized(t, m, ssa.Native, func(f *ssa.Func) {
			ResolvePointers(f, ssa.I64)
			n.LowerExceptions(f, f.Name == "main")
			n.Resolve(f)
		})
	})
}

func TestMayThrow(t *testing.T) {
	const functions = `
func early() {
  call[late]
  return
}
func late() {
  call[outside]
  return
}
import func outside()
func recursive() {
  call[recursive]
  return
}
`
	if throws := MayThrow(parse(t, functions)); throws != nil {
		t.Errorf("without exceptions it gives %v", throws)
	}
	if throws := MayThrow(parse(t, functions+"tag t()")); !slices.Equal(throws[:4], []bool{true, true, true, false}) {
		t.Errorf("with a tag it gives %v", throws)
	}
}

func TestEachTargetRefusesWhatItLacks(t *testing.T) {
	for _, c := range []struct{ source, wasm32, native string }{
		{"global g: ptr = 0x100000000", "does not fit the 32 bits", ""},
		{"global g: ptr = -1", "", ""},
		{"func f(%r: ref) {\n%x = i32.load %r\nreturn\n}", "a ref is opaque", ""},
		{"global g: ref = null", "", "a root that no stack map lists"},
		{"tag t(v128, v128, v128)", "", ""},
		{"tag t(v128, v128, v128, i32)", "", "a native exception holds at most"},
		{"import func f() -> i32, i32, i32", "", "returns at most two"},
		{"import func g(i32)\nfunc f() {\nreturn_call[g] 1\n}", "", "need 8 bytes of stack"},
	} {
		m := parse(t, c.source)
		check := func(target string, err error, want string) {
			if (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s for %s: got %v, want %q", c.source, target, err, want)
			}
		}
		allOnStack := func(params []ssa.Type) uint32 { return uint32(8 * len(params)) }
		check("wasm32", CheckWasm(m, ssa.I32), c.wasm32)
		check("native", CheckNative(m, allOnStack), c.native)
	}
}
