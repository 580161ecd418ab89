package apipaths

import (
	"context"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// eachContext runs a benchmark with both kinds of context, with and without WithCloseOnContextDone.
func eachContext(b *testing.B, run func(*testing.B, context.Context, api.Function)) {
	for prefix, closes := range map[string]bool{"": false, "CloseOnContextDone,": true} {
		for name, ctx := range map[string]context.Context{"background": background, "cancellable": b.Context()} {
			b.Run(prefix+name, func(b *testing.B) {
				m := paths(b, wazero.NewRuntimeConfig().WithCloseOnContextDone(closes))
				run(b, ctx, m.ExportedFunction("add"))
			})
		}
	}
}

func BenchmarkCall(b *testing.B) {
	eachContext(b, func(b *testing.B, ctx context.Context, add api.Function) {
		for b.Loop() {
			expect(b, must(add.Call(ctx, 1, 2))[0], 3)
		}
	})
}

func BenchmarkCallWithStack(b *testing.B) {
	eachContext(b, func(b *testing.B, ctx context.Context, add api.Function) {
		stack := make([]uint64, 2)
		for b.Loop() {
			stack[0], stack[1] = 1, 2
			check(add.CallWithStack(ctx, stack))
			expect(b, stack[0], 3)
		}
	})
}

func BenchmarkCallWithEightParameters(b *testing.B) {
	add := paths(b, wazero.NewRuntimeConfig()).ExportedFunction("add8")
	for b.Loop() {
		expect(b, must(add.Call(background, 1, 2, 3, 4, 5, 6, 7, 8))[0], 9)
	}
}

func BenchmarkCallThatCallsHost(b *testing.B) {
	once := paths(b, wazero.NewRuntimeConfig()).ExportedFunction("once")
	for b.Loop() {
		expect(b, must(once.Call(background, 1, 2))[0], 3)
	}
}

func BenchmarkExportedFunctionAndCall(b *testing.B) {
	m := paths(b, wazero.NewRuntimeConfig())
	for b.Loop() {
		expect(b, must(m.ExportedFunction("add").Call(background, 1, 2))[0], 3)
	}
}

func BenchmarkTrap(b *testing.B) {
	trap := paths(b, wazero.NewRuntimeConfig()).ExportedFunction("trap")
	for b.Loop() {
		_, err := trap.Call(background)
		expect(b, err != nil, true)
	}
}

// loopInGuest has a guest make b.N calls to the host.
func loopInGuest(b *testing.B, m api.Module, export string) {
	loop := m.ExportedFunction(export)
	b.ResetTimer()
	expect(b, must(loop.Call(background, uint64(b.N)))[0], uint64(b.N))
}

func BenchmarkHost(b *testing.B) {
	for name, export := range map[string]string{
		"WithFunc":             "reflected",
		"WithFunc,module":      "reflected_module",
		"WithGoFunction":       "raw",
		"WithGoModuleFunction": "raw_module",
		"reentry":              "reenter",
	} {
		b.Run(name, func(b *testing.B) { loopInGuest(b, paths(b, wazero.NewRuntimeConfig()), export) })
	}
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

func BenchmarkWASIWrite(b *testing.B) {
	var written byteCounter
	config := wazero.NewModuleConfig().WithStdout(&written)
	m := must(withHost(b, wazero.NewRuntimeConfig()).InstantiateWithConfig(background, guest(b, "paths"), config))
	loopInGuest(b, m, "write")
	expect(b, int(written), 14*b.N)
}
