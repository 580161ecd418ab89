package compile_test

import (
	"fmt"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
)

// A linked module has what a host needs, and nothing that its exports do not.
func TestLinkedModule(t *testing.T) {
	m := parse(t, `tir 1
		import func unused()
		import func sum(i32, ...) -> i64 from "host" "add"
		import data __heap_base
		export data greeting { "hello" }
		data dead { address unused, zeros 1000000 }
		global kept: ref
		export func swap(%new: ref) -> ref {
			%old = global.get[kept]
			global.set[kept] %new
			return %old
		}
		export func run() -> i64, i32, i32, i32 {
			%sum = call[sum] 2, 3, i64 4
			%heap = symbol_address[__heap_base]
			%greeting = symbol_address[greeting]
			%above = ptr.gt_u %heap, %greeting
			%before = memory.grow 2
			%after = memory.size
			%grown = ptr.sub %after, %before
			%pages = i32.wrap_ptr %grown
			%timed_out = i32.atomic.wait %heap, 0, 1
			return %sum, %above, %pages, %timed_out
		}`)
	for _, target := range wasmTargets {
		ptr := map[compile.Target]tamarack.ValType{compile.Wasm32: tamarack.I32, compile.Wasm64: tamarack.I64}[target]
		signature := tamarack.FuncType([]tamarack.ValType{tamarack.I32, ptr}, []tamarack.ValType{tamarack.I64})
		var imports tamarack.Imports
		imports.Define("host", "add", tamarack.NewRawHostFunc(signature, func(c *tamarack.Caller, slots []uint64) error {
			rest := c.UnsafeMemory()[uint32(slots[1]):]
			slots[0] = uint64(100*uint32(slots[0])) + 10*uint64(rest[0]) + uint64(rest[8])
			return nil
		}))
		wasm := build(t, m, compile.Options{Target: target, StackSize: 64}).Bytes
		instance := instantiate(t, wasm, &imports)
		if got := fmt.Sprint(must(must(instance.Func("run")).Call(t.Context()))); got != "[234 1 2 2]" {
			t.Errorf("%s: run gives %s", target, got)
		}
		swap := must(instance.Func("swap"))
		if got := fmt.Sprint(must(swap.Call(t.Context(), "a Go value")), must(swap.Call(t.Context(), nil))); got != "[<nil>] [a Go value]" {
			t.Errorf("%s: swap gives %s", target, got)
		}
		var exports []string
		for _, export := range load(t, tamarack.Interpreter, wasm).Exports() {
			exports = append(exports, export.Name)
			if export.Name == "memory" && export.Type.Memory.Min != 1 {
				t.Errorf("%s: the memory has %d pages", target, export.Type.Memory.Min)
			}
		}
		if got := fmt.Sprint(exports); got != "[memory greeting swap run __stack_pointer]" {
			t.Errorf("%s: it exports %s", target, got)
		}
	}
}
