package tamarack_test

import (
	"bytes"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

func TestModuleMetadata(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	m := r.compile(`(module $"odd\1b"
		(import "env" "log" (func $log (param i64)))
		(import "env" "memory" (memory 1 2))
		(memory (export "own") 3)
		(func $"_Z3addii" (export "add") (param $x i32) (param i32) (result i32) (local $sum i32) (local.get 0))
		(func)
		(start 2))`)
	r.equal([]int{m.NumFuncs(), m.NumImportedFuncs()}, []int{3, 1})
	r.equal(m.FuncType(0), signature(tamarack.I64)())
	r.equal(m.FuncType(1), signature(tamarack.I32, tamarack.I32)(tamarack.I32))
	r.equal(m.FuncType(3), tamarack.DefType{})
	r.equal(m.MemoryTypes(), []wasm.MemoryType{{Limits: wasm.Limits{Min: 1, Max: 2, HasMax: true}}, {Limits: wasm.Limits{Min: 3}}})

	start, ok := m.StartFunc()
	r.equal([]any{start, ok}, []any{uint32(2), true})
	kind, index, ok := m.ExportIndex("own")
	r.equal([]any{kind, index, ok}, []any{wasm.ExternMemory, uint32(1), true})
	_, _, ok = m.ExportIndex("missing")
	r.equal(ok, false)

	names := m.Names()
	r.equal([]string{names.Module(), m.Name()}, []string{"odd\x1b", `odd\x1b`})
	r.equal([]string{names.Func(0), names.Func(1), names.Func(2), names.Func(9)}, []string{"log", "_Z3addii", "", ""})
	r.equal([]string{names.Local(1, 0), names.Local(1, 1), names.Local(1, 2), names.Local(9, 0)}, []string{"x", "", "sum", ""})
}

func TestAssembleAndCodeOffset(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	encoded := must(tamarack.Assemble([]byte(`(module (func (export "f") nop unreachable))`)))
	// The code section's content is a count, the body's size, its locals and its instructions.
	r.equal(bytes.HasSuffix(encoded, []byte{1, 4, 0, 0x01, 0x00, 0x0b}), true)
	trap := errorAs[*tamarack.Trap](r, r.fail(r.instantiate(string(encoded), nil), "f"))
	r.equal(trap.Stack[0].CodeOffset(), uint32(4))

	must(tamarack.Assemble([]byte(`(module (func (result i32)))`))) // It is not validated.
	fault := errorAs[*tamarack.ValidationError](r, errorOf(tamarack.Assemble([]byte("(module\n (fnuc))"))))
	r.equal([]any{fault.Malformed, fault.Line}, []any{true, 2})
}
