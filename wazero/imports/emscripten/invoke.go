package emscripten

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental/table"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/sys"
)

// A function that calls setjmp makes its other calls through the host, as invoke_SIGNATURE(index,
// arguments...). A longjmp is a panic that unwinds to the nearest of those. That puts the guest's
// stack pointer back, tells the guest that something was thrown, and returns.

var errLongjmp = errors.New("_emscripten_throw_longjmp")

var throwLongjmp = &host.Func{
	ExportName: "_emscripten_throw_longjmp",
	Go:         api.GoModuleFunc(func(context.Context, api.Module, []uint64) { panic(errLongjmp) }),
}

func newInvoke(name string, params, results []api.ValueType) (*host.Func, error) {
	if len(params) == 0 {
		return nil, fmt.Errorf("import %s.%s has no parameter for the index of its callee", moduleName, name)
	}
	names := []string{"index"}
	for i := range params[1:] {
		names = append(names, "a"+strconv.Itoa(i+1))
	}
	return &host.Func{
		ExportName: name,
		Params:     params,
		ParamNames: names,
		Results:    results,
		Go:         &invoker{params[1:], results},
	}, nil
}

// An invoker calls functions of one type through the guest's first table.
type invoker struct {
	params, results []api.ValueType
}

func (v *invoker) Call(ctx context.Context, guest api.Module, stack []uint64) {
	callee := table.LookupFunction(guest, 0, api.DecodeU32(stack[0]), v.params, v.results)
	copy(stack, stack[1:])

	// This holds the guest's stack pointer, and later the arguments of setThrew.
	scratch := make([]uint64, 2)
	mustCall(ctx, guest, "emscripten_stack_get_current", scratch)
	err := callee.CallWithStack(ctx, stack)
	if err == nil {
		return
	}
	if _, closed := err.(*sys.ExitError); closed {
		panic(err)
	}

	// After a trap too, so that the host can go on using the guest.
	mustCall(ctx, guest, "_emscripten_stack_restore", scratch)
	if !errors.Is(err, errLongjmp) {
		panic(err)
	}
	const threw, value = 1, 0
	copy(scratch, []uint64{threw, value})
	mustCall(ctx, guest, "setThrew", scratch)
	clear(stack)
}

// mustCall calls one of the guest's exports, and ends the guest if that is missing or fails.
func mustCall(ctx context.Context, guest api.Module, name string, stack []uint64) {
	f := guest.ExportedFunction(name)
	if f == nil {
		panic(name + " not exported")
	}
	if err := f.CallWithStack(ctx, stack); err != nil {
		panic(err)
	}
}
