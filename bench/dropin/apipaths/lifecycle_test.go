package apipaths

import (
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// eachSize runs a benchmark on the guests of 1, 17 and 256 pages.
func eachSize(b *testing.B, run func(b *testing.B, binary []byte)) {
	for _, size := range []string{"small", "medium", "large"} {
		b.Run(size, func(b *testing.B) { run(b, guest(b, size)) })
	}
}

func BenchmarkNewRuntime(b *testing.B) {
	for b.Loop() {
		check(wazero.NewRuntime(background).Close(background))
	}
}

func BenchmarkNewRuntimeWithWASI(b *testing.B) {
	for b.Loop() {
		r := wazero.NewRuntime(background)
		wasi_snapshot_preview1.MustInstantiate(background, r)
		check(r.Close(background))
	}
}

// Each iteration has a runtime of its own, since a runtime remembers what it has compiled.
func BenchmarkCompileModule(b *testing.B) {
	eachSize(b, func(b *testing.B, binary []byte) {
		for b.Loop() {
			r := wazero.NewRuntime(background)
			must(r.CompileModule(background, binary))
			check(r.Close(background))
		}
	})
}

// This one also counts what an engine leaves for the first call to compile.
func BenchmarkCompileAndCall(b *testing.B) {
	eachSize(b, func(b *testing.B, binary []byte) {
		for b.Loop() {
			r := wazero.NewRuntime(background)
			m := must(r.Instantiate(background, binary))
			must(m.ExportedFunction("run").Call(background))
			check(r.Close(background))
		}
	})
}

// eachInstance makes instances, one after another. It calls, inspects and closes each.
func eachInstance(b *testing.B, inspect func(*testing.B, api.Module)) {
	eachSize(b, func(b *testing.B, binary []byte) {
		r := newRuntime(b, wazero.NewRuntimeConfig())
		compiled := must(r.CompileModule(background, binary))
		for b.Loop() {
			m := must(r.InstantiateModule(background, compiled, wazero.NewModuleConfig()))
			must(m.ExportedFunction("run").Call(background))
			inspect(b, m)
			check(m.Close(background))
		}
	})
}

func BenchmarkInstantiateCallClose(b *testing.B) {
	eachInstance(b, func(*testing.B, api.Module) {})
}

func BenchmarkInstantiateCallReadClose(b *testing.B) {
	eachInstance(b, func(b *testing.B, m api.Module) {
		view, _ := m.Memory().Read(0, 4)
		expect(b, view[0], 42)
	})
}
