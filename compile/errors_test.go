package compile_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/ir"
)

// What a target cannot do is refused, at its place.
func TestLimits(t *testing.T) {
	linked, wasmObject, native := compile.Options{}, compile.Options{Object: true}, compile.Options{Target: compile.AMD64}
	body := func(lines string) string { return "export func f(%r: ref, %p: ptr) {|" + lines + "|return|}" }
	for _, c := range []struct {
		options   compile.Options
		src, want string
	}{
		{linked, body("%x = ref.address %r"), "3:1: function \"f\", block b0, `%x = ref.address %r`: in wasm a ref is opaque"},
		{linked, body("i32.store %r, 0"), "opaque"},
		{linked, body("%x = ref.load %p"), "opaque"},
		{linked, body("%x = ref.eq %r, %r"), "opaque"},
		{linked, body("%x = ptr.add %p, 0x100000000"), "0x100000000 does not fit the 32 bits of a ptr"},
		{linked, body("%x = i8.load[offset=0x100000000] %p"), "does not fit"},
		{linked, "data d { ptr -0x80000001 }", `2:1: data "d": 0xffffffff7fffffff does not fit`},
		{linked, "global g: ptr = 0x100000000", "does not fit"},
		{linked, "import data d|export data e { address d }", `data "d": a linked module can import no data but __heap_base`},
		{linked, "export data memory { i8 1 }", "its name is reserved"},
		{wasmObject, "import global __stack_pointer: ptr", "its name is reserved"},
		{wasmObject, "global g: v128 = i64x2 1 2", "wasm-ld cannot read a global of type v128"},
		{wasmObject, "func g() -> ptr {|%g = symbol_address[g]|%x = ptr.add %g, 1|return %x|}", "adds a constant to the address of the function"},
		{linked, body("call_address " + strings.Repeat("0, ", 1001) + "%p"), "at most 1000 arguments"},
		{linked, "data d { zeros 0x3fffffff }|data e { zeros 0xffffffffffffffff }", `data "e": the module's data exceeds 1 GiB`},
		{native, body("%x = memory.grow 1"), "only wasm has this operation"},
		{native, body("%x = i32.atomic.wait %p, 0, 0"), "only wasm has this operation"},
		{native, body("%x = stack.slot[size=0x10000000]"), "less than 256 MiB"},
		{native, body("%a: f32, %b: f64, %c: v128 = call_address %p"), "returns at most two"},
		{native, "import func g() -> i32, ptr, ref", "returns at most two"},
		{native, "func g(%p: ptr) {|return_call_address 1, 2, 3, 4, 5, 6, 7, %p|}", "need 8 bytes of stack, and this function was given only 0"},
		{native, "tag t(ref, ref, ref)", "holds at most 2 references and 6 other words"},
		{native, "tag t(v128, v128, v128, i32)", "holds at most"},
		{native, "global g: ref", "export it, so that the collector can find it"},
		{native, "export data tamarack_exception { }", "reserved"},
		{compile.Options{Target: "z80"}, "", `there is no target "z80"`},
		{compile.Options{Object: true, StackSize: 1}, "", "its linker sets that"},
		{compile.Options{StackSize: 1<<31 + 1}, "", "exceeds the limit of 2 GiB"},
	} {
		_, err := compile.Build(t.Context(), parse(t, "tir 1\n"+strings.ReplaceAll(c.src, "|", "\n")), c.options)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %s", c.src, err, c.want)
		} else if placed := c.src != ""; errors.As(err, new(*ir.Error)) != placed {
			t.Errorf("%.80s: the error is a %T", c.src, err)
		}
	}
}

func TestEmptyAndCancelled(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, target := range compile.Targets() {
		for _, object := range []bool{false, true} {
			options := compile.Options{Target: target, Object: object}
			if len(build(t, new(ir.Module), options).Bytes) == 0 {
				t.Errorf("%v: an empty module gives no file", options)
			}
			if _, err := compile.Build(cancelled, parse(t, "tir 1\nexport func f() { return }"), options); !errors.Is(err, context.Canceled) {
				t.Errorf("%v: got %v", options, err)
			}
		}
	}
	if _, err := compile.Build(t.Context(), nil, compile.Options{}); err == nil {
		t.Error("a nil module compiles")
	}
	if _, err := compile.Load(t.Context(), nil, new(ir.Module), compile.Options{}); err == nil {
		t.Error("a module loads without an engine")
	}
}
