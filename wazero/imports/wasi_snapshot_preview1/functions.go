package wasi_snapshot_preview1

import (
	"context"
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/instance"
	"github.com/tetratelabs/wazero/internal/system"
	"github.com/tetratelabs/wazero/sys"
)

// functions returns the host functions that all runtimes share. Each finds its system
// through the module that has called it.
var functions = sync.OnceValue(func() (all []*host.Func) {
	for _, f := range wasi.Functions() {
		all = append(all, newFunc(f))
	}
	return all
})

func newFunc(f wasi.Function) *host.Func {
	exported := &host.Func{
		ExportName: f.Name(),
		Name:       f.Name(),
		Params:     valueTypes(f.Type().Params()),
		Results:    valueTypes(f.Type().Results()),
		ParamNames: paramNamesOf(f.Name()),
	}
	if f.Name() == "proc_exit" {
		exported.Body = func(c *tamarack.Caller, importer api.Module, stack []uint64) error {
			return exit(instance.ContextOf(c), importer, stack)
		}
		exported.Go = panicking(exit)
		return exported
	}
	exported.ResultNames = []string{"errno"}
	exported.Body = func(c *tamarack.Caller, importer api.Module, stack []uint64) error {
		world, err := system.Of(importer).WASI()
		if err != nil {
			return err
		}
		return world.Call(c, f, stack)
	}
	exported.Go = panicking(func(ctx context.Context, importer api.Module, stack []uint64) error {
		world, err := system.Of(importer).WASI()
		if err != nil {
			return err
		}
		// As for a guest's call, what ends a wait is that the module is closed.
		return world.CallWithMemory(context.WithoutCancel(ctx), memoryOf(importer), f, stack)
	})
	return exported
}

// exit is proc_exit.
func exit(ctx context.Context, importer api.Module, stack []uint64) error {
	code := uint32(stack[0])
	_ = importer.CloseWithExitCode(ctx, code) // the exit is what the caller must hear of
	return sys.NewExitError(code)
}

// panicking makes a function that ends its guest in the only way that an api.GoModuleFunction has.
func panicking(f func(context.Context, api.Module, []uint64) error) api.GoModuleFunc {
	return func(ctx context.Context, importer api.Module, stack []uint64) {
		if err := f(ctx, importer, stack); err != nil {
			panic(err)
		}
	}
}

// memoryOf returns nil if the module has no memory.
func memoryOf(m api.Module) *tamarack.Memory {
	if memory, ok := m.Memory().(interface{ Unwrap() *tamarack.Memory }); ok {
		return memory.Unwrap()
	}
	return nil
}

func valueTypes(types []tamarack.ValType) (converted []api.ValueType) {
	for _, t := range types {
		converted = append(converted, definition.ValueType(t))
	}
	return converted
}
