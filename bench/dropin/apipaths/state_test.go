package apipaths

import (
	"testing"

	"github.com/tetratelabs/wazero"
)

func BenchmarkMemoryRead(b *testing.B) {
	memory := paths(b, wazero.NewRuntimeConfig()).Memory()
	for b.Loop() {
		view, _ := memory.Read(16, 64)
		expect(b, view[0], 'H')
	}
}

func BenchmarkMemoryWrite(b *testing.B) {
	memory := paths(b, wazero.NewRuntimeConfig()).Memory()
	data := make([]byte, 64)
	for b.Loop() {
		expect(b, memory.Write(1024, data), true)
	}
}

func BenchmarkMemoryReadUint32Le(b *testing.B) {
	memory := paths(b, wazero.NewRuntimeConfig()).Memory()
	for b.Loop() {
		value, _ := memory.ReadUint32Le(4)
		expect(b, value, 14)
	}
}

func BenchmarkGlobalGet(b *testing.B) {
	global := paths(b, wazero.NewRuntimeConfig()).ExportedGlobal("answer")
	for b.Loop() {
		expect(b, global.Get(), 42)
	}
}

// One iteration has a new instance grow to 65 pages, a page at a time.
func BenchmarkMemoryGrow(b *testing.B) {
	r := withHost(b, wazero.NewRuntimeConfig())
	compiled := must(r.CompileModule(background, guest(b, "paths")))
	for b.Loop() {
		m := must(r.InstantiateModule(background, compiled, wazero.NewModuleConfig()))
		grow := m.ExportedFunction("grow")
		for page := range uint64(64) {
			expect(b, must(grow.Call(background))[0], page+1)
		}
		check(m.Close(background))
	}
}
