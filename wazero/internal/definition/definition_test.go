package definition_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/host"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func guest(t *testing.T, source string, memoryLimitPages uint32) *definition.Module {
	t.Helper()
	engine, err := tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter})
	if err != nil {
		t.Fatal(err)
	}
	m, err := engine.Compile(t.Context(), []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return definition.OfGuest(m, memoryLimitPages)
}

// A summary has all that a function's definition says.
type summary struct {
	module, name, debugName string
	index                   uint32
	importedAs              []string
	exports                 []string
	params, results         []api.ValueType
	paramNames, resultNames []string
}

func summarize(f api.FunctionDefinition) summary {
	s := summary{
		module: f.ModuleName(), name: f.Name(), debugName: f.DebugName(), index: f.Index(), exports: f.ExportNames(),
		params: f.ParamTypes(), results: f.ResultTypes(), paramNames: f.ParamNames(), resultNames: f.ResultNames(),
	}
	if module, name, ok := f.Import(); ok {
		s.importedAs = []string{module, name}
	}
	return s
}

const i32, i64 = api.ValueTypeI32, api.ValueTypeI64

func TestGuestFunctions(t *testing.T) {
	m := guest(t, `(module $math
		(type $t (func))
		(import "env" "g" (global i32))
		(import "env" "log" (func (param i64)))
		(func $add (export "add") (export "plus") (param $x i32) (param $y i32) (result i32) unreachable)
		(func $refs (param $v v128) (param externref (ref $t) exnref))
		(export "log" (func 0)))`, 1)
	equal(t, []any{m.Name(), m.NumFuncs(), m.NumImportedFuncs()}, []any{"math", 3, 1})
	equal(t, summarize(m.Func(0)), summary{
		module: "math", debugName: "math.$0", importedAs: []string{"env", "log"}, exports: []string{"log"}, params: []api.ValueType{i64},
	})
	equal(t, summarize(m.Func(1)), summary{
		module: "math", name: "add", debugName: "math.add", index: 1, exports: []string{"add", "plus"},
		params: []api.ValueType{i32, i32}, results: []api.ValueType{i32}, paramNames: []string{"x", "y"},
	})
	equal(t, summarize(m.Func(2)), summary{
		module: "math", name: "refs", debugName: "math.refs", index: 2, params: []api.ValueType{0x7b, 0x6f, 0x70, 0x69},
	})
	equal(t, m.ImportedFunctions(), []api.FunctionDefinition{m.Func(0)})
	equal(t, m.ExportedFunctions(), map[string]api.FunctionDefinition{"log": m.Func(0), "add": m.Func(1), "plus": m.Func(1)})
	equal(t, m.Func(1).GoFunction(), nil)
	equal(t, definition.OfFrame(tamarack.Frame{Module: m.Guest()}) == m, true)

	m.Func(1).ParamTypes()[0] = i64
	equal(t, m.Func(1).ParamTypes()[0], i32)
}

func TestHostFunctions(t *testing.T) {
	m := definition.OfHost("env", []*host.Func{{
		ExportName: "e", Name: "n", Params: []api.ValueType{i32}, Results: []api.ValueType{i64},
		ParamNames: []string{"p"}, ResultNames: []string{"r"}, Go: api.GoFunc(func(context.Context, []uint64) {}),
	}})
	f := m.ExportedFunctions()["e"]
	equal(t, summarize(f), summary{
		module: "env", name: "n", debugName: "env.n", exports: []string{"e"},
		params: []api.ValueType{i32}, results: []api.ValueType{i64}, paramNames: []string{"p"}, resultNames: []string{"r"},
	})
	equal(t, []bool{f.GoFunction() != nil, m.Memory() == nil, m.ImportedFunctions() == nil}, []bool{true, true, true})
}

func TestMemories(t *testing.T) {
	const limit = 10
	for source, want := range map[string][]any{
		`(memory 1)`:    {uint32(1), uint32(limit), false},
		`(memory 2 3)`:  {uint32(2), uint32(3), true},
		`(memory 2 30)`: {uint32(2), uint32(limit), true},
	} {
		m := guest(t, source, limit)
		most, declared := m.Memory().Max()
		equal(t, []any{m.Memory().Min(), most, declared}, want)
		equal(t, len(m.ImportedMemories())+len(m.ExportedMemories()), 0)
	}
	equal(t, guest(t, `(module)`, limit).Memory(), nil)

	m := guest(t, `(memory (export "a") (export "b") (import "env" "heap") 1)`, limit)
	equal(t, m.ImportedMemories(), []api.MemoryDefinition{m.Memory()})
	equal(t, m.ExportedMemories(), map[string]api.MemoryDefinition{"a": m.Memory(), "b": m.Memory()})
	module, name, imported := m.Memory().Import()
	equal(t, []any{module, name, imported, m.Memory().ExportNames()}, []any{"env", "heap", true, []string{"a", "b"}})
}

func TestFuncType(t *testing.T) {
	codes := []api.ValueType{0x7f, 0x7e, 0x7d, 0x7c, 0x7b, 0x70, 0x6f, 0x69}
	typ, err := definition.FuncType(codes, codes[:1])
	equal(t, err, nil)
	equal(t, definition.ValueTypes(typ.Params()), codes)
	equal(t, typ.Results(), []tamarack.ValType{tamarack.I32})

	_, err = definition.FuncType(nil, []api.ValueType{1})
	equal(t, err.Error(), "invalid value type: 0x1")
}

func TestFeatures(t *testing.T) {
	equal(t, definition.Features(0), wasm.Core)
	equal(t, definition.Features(api.CoreFeaturesV1), wasm.Wasm1)
	equal(t, definition.Features(api.CoreFeaturesV2), wasm.Wasm2)
	equal(t, definition.Features(experimental.CoreFeaturesThreads), wasm.Core|wasm.Threads)
	const beyond = wasm.GC | wasm.Memory64 | wasm.MultiMemory | wasm.RelaxedSIMD | wasm.LegacyExceptions | wasm.CustomPageSizes | wasm.WideArithmetic
	equal(t, definition.Features(^api.CoreFeatures(0)), wasm.AllFeatures&^beyond)
}
