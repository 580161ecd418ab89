package wazero_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

func TestModulesAreKnownByName(t *testing.T) {
	eachFixture(t, func(f fixture) {
		compiled := f.compile(`(module $own)`)
		own, err := f.InstantiateModule(f.ctx, compiled, wazero.NewModuleConfig())
		f.ok(err)
		f.equal(own.String(), "Module[own]")
		_, err = f.InstantiateModule(f.ctx, compiled, wazero.NewModuleConfig())
		f.says(err, "module[own] has already been instantiated")

		f.ok(f.guest("", `(module $own)`).Close(f.ctx))
		f.equal(f.Module("") == nil, true)
		f.ok(own.Close(f.ctx))
		f.equal(f.Module("own") == nil, true)
		again := f.guest("own", `(module)`)
		f.equal(f.Module("own") == again, true)
	})
}

func TestClosingTheRuntime(t *testing.T) {
	eachFixture(t, func(f fixture) {
		var order []string
		for _, name := range []string{"a", "b"} {
			notify := func(_ context.Context, code uint32) {
				f.equal(code, uint32(3))
				order = append(order, name)
			}
			f.with(experimental.WithCloseNotifier(f.ctx, experimental.CloseNotifyFunc(notify))).guest(name, `(func (export "f"))`)
		}
		a := f.Module("a")
		f.ok(f.CloseWithExitCode(f.ctx, 3))
		f.equal(order, []string{"b", "a"})
		f.exits(f.fail(a, "f"), 3)
		_, err := f.try("c", `(module)`)
		f.says(err, "runtime closed with exit_code(3)")
	})
}

func TestStartFunctions(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func(ctx context.Context, m api.Module, code uint32) {
			m.Memory().WriteByte(0, 7)
			f.ok(m.CloseWithExitCode(ctx, code))
			panic(sys.NewExitError(code))
		})
		const prelude = `(import "env" "f" (func $exit (param i32))) (memory 1)`
		m, err := f.try("m", prelude+`(func (export "_start") (call $exit (i32.const 0)))`)
		f.ok(err)
		left, _ := m.Memory().ReadByte(0)
		f.equal([]any{m.IsClosed(), left}, []any{true, byte(7)})

		_, err = f.try("m", prelude+`(func (export "_start") (call $exit (i32.const 2)))`)
		f.exits(err, 2)
		_, err = f.try("m", prelude+`(func $s (call $exit (i32.const 4))) (start $s)`)
		f.exits(err, 4)
		_, err = f.try("m", `(func (export "_start") (unreachable))`)
		f.says(err, "module[m] function[_start] failed: wasm error: unreachable\nwasm stack trace:\n\t.$0()")
		_, err = f.try("m", `(func $s (export "s") (unreachable)) (start $s)`)
		f.says(err, `start function[0] export["s"] failed: wasm error: unreachable`)
	})
}

func TestWhatCannotBeLinked(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func() {})
		f.guest("a", `(memory (export "m") 1)`)
		for text, want := range map[string]string{
			`(import "b" "f" (func))`:               "module[b] not instantiated",
			`(import "env" "g" (func))`:             `"g" is not exported in module "env"`,
			`(import "env" "f" (func (param i32)))`: "import func[env.f]: signature mismatch: i32_v != v_v",
			`(import "a" "m" (func))`:               `export "m" in module "a" is a memory, not a func`,
			`(import "a" "m" (memory 2))`:           "import memory[a.m]: minimum size mismatch: 2 > 1",
			`(memory 0) (data (i32.const 0) "x")`:   "data[0]: out of bounds memory access",
		} {
			_, err := f.try("", text)
			f.says(err, want)
		}
	})
}

func TestImportsOutliveTheirModules(t *testing.T) {
	eachFixture(t, func(f fixture) {
		const counter = `(global $n (export "n") (mut i32) (i32.const 0))
			(func $next (export "next") (result i32) (global.set $n (i32.add (global.get $n) (i32.const 1))) (global.get $n))`
		a, b := f.guest("a", counter), f.guest("", counter)
		resolve := func(name string) api.Module {
			if name == "b" {
				return b
			}
			return nil
		}
		m := f.with(experimental.WithImportResolver(f.ctx, resolve)).guest("m", `
			(import "a" "next" (func $a (result i32))) (import "b" "next" (func $b (result i32)))
			(import "b" "n" (global $n (mut i32))) (export "again" (func $a))
			(func (export "sum") (result i32) (i32.add (i32.add (call $a) (call $b)) (global.get $n)))`)
		f.equal(f.call(m, "sum"), uint64(3))
		f.equal(m.ExportedFunction("again").Definition().Name(), "next")
		f.ok(errors.Join(a.Close(f.ctx), b.Close(f.ctx)))
		f.equal(f.call(m, "sum"), uint64(6))
	})
}

func TestAHostFunctionThatAGuestPassesOnSeesItsCaller(t *testing.T) {
	eachFixture(t, func(f fixture) {
		var seen string
		f.env(func(_ context.Context, m api.Module) { seen = m.Name() })
		f.guest("shim", `(func (export "f") (import "env" "f")) (memory (export "m") 1)`)
		f.call(f.guest("main", `(import "shim" "f" (func $f)) (import "shim" "m" (memory 1)) (func (export "run") (call $f))`), "run")
		f.equal(seen, "main")
	})
}

func TestInstantiatingInParallel(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func(_ context.Context, m api.Module) uint32 { return m.Memory().Size() })
		compiled := f.compile(`(import "env" "f" (func $f (result i32))) (memory 1) (func (export "size") (result i32) (call $f))` + memoryFuncs)
		var group sync.WaitGroup
		for pages := range uint64(6) {
			group.Go(func() {
				for range 30 {
					m, err := f.InstantiateModule(f.ctx, compiled, wazero.NewModuleConfig())
					f.ok(err)
					f.call(m, "grow", pages)
					f.equal(f.call(m, "size"), (pages+1)<<16)
					f.ok(m.Close(f.ctx))
				}
			})
		}
		group.Wait()
	})
}

func TestACompiledModuleDescribesItself(t *testing.T) {
	eachFixture(t, func(f fixture) {
		compiled := f.compile(`(module $m (@custom "note" "text") (func $f (export "f") (param $x i32)))`)
		f.equal(compiled.Name(), "m")
		f.equal(compiled.ExportedFunctions()["f"].ParamNames(), []string{"x"})
		sections := compiled.CustomSections()
		f.equal([]any{len(sections), sections[0].Name(), string(sections[0].Data())}, []any{1, "note", "text"})

		m, err := f.InstantiateModule(f.ctx, compiled, wazero.NewModuleConfig())
		f.ok(err)
		f.ok(compiled.Close(f.ctx))
		f.call(m, "f", 0)
		_, err = f.InstantiateModule(f.ctx, compiled, wazero.NewModuleConfig().WithName(""))
		f.says(err, "source module must be compiled before instantiation")
		_, err = f.CompileModule(f.ctx, []byte("(module)"))
		f.says(err, "invalid magic number")
	})
}

func TestRuntimesShareACache(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	config := wazero.NewRuntimeConfig().WithCompilationCache(cache)
	first, second := newFixture(t, config), newFixture(t, config)
	first.ok(err)
	const text = `(func (export "f") (result i32) (i32.const 1))`
	compiled := first.compile(text)
	first.ok(first.Close(first.ctx))
	m, err := second.InstantiateModule(second.ctx, compiled, wazero.NewModuleConfig())
	second.ok(err)
	second.equal(second.call(m, "f"), uint64(1))

	// What is in memory needs no folder.
	second.ok(os.RemoveAll(dir))
	second.compile(text)
	_, err = os.Stat(dir)
	second.equal(errors.Is(err, os.ErrNotExist), true)

	file := filepath.Join(t.TempDir(), "file")
	second.ok(os.WriteFile(file, wasmtest.Binary(t, text), 0o600))
	_, err = wazero.NewCompilationCacheWithDir(file)
	second.says(err, "is not dir")
}
