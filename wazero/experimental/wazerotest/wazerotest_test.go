package wazerotest_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/wazerotest"
)

var _ experimental.InternalModule = (*wazerotest.Module)(nil)

// printed returns a func that checks how its arguments print.
func printed(t *testing.T, want string) func(...any) {
	return func(got ...any) {
		t.Helper()
		if text := fmt.Sprintln(got...); text != want+"\n" {
			t.Errorf("got %q, want %q", text, want)
		}
	}
}

func TestFunction(t *testing.T) {
	ctx := t.Context()
	f := wazerotest.NewFunction(func(_ context.Context, m api.Module, x int32) (int32, uint64) {
		return -x, uint64(len(m.Name()))
	})
	f.ExportNames = []string{"negate"}
	printed(t, "[0 0] missing function module")(f.Call(ctx, 1))

	m := wazerotest.NewModule(nil, &wazerotest.Function{}, f)
	m.ModuleName = "mock"
	printed(t, "[4294967295 4] <nil>")(m.ExportedFunction("negate").Call(ctx, 1))
	def := m.ExportedFunctionDefinitions()["negate"]
	printed(t, "mock.$1 [127] [127 126] [negate]")(def.DebugName(), def.ParamTypes(), def.ResultTypes(), def.ExportNames())
	printed(t, "[] missing function signature")(m.Function(0).Call(ctx))
	printed(t, "module[mock] 2 <nil> <nil> false")(m, m.NumFunction(), m.ExportedFunction("other"), m.Memory(), m.IsClosed())

	printed(t, "<nil> <nil>")(m.CloseWithExitCode(ctx, 7), m.Close(ctx))
	printed(t, "7 true")(m.ExitStatus())
	printed(t, "[0 0] module closed with exit_code(7)")(f.Call(ctx, 1))
}

func TestFunctionWithoutValuesCanBeCalled(t *testing.T) {
	m := wazerotest.NewModule(nil, wazerotest.NewFunction(func(context.Context, api.Module) {}))
	printed(t, "[] <nil>")(m.Function(0).Call(t.Context()))
}

func TestNewFunctionRefuses(t *testing.T) {
	for _, fn := range []any{1, func(int32, int32) {}, func(context.Context, api.Module, string) {}} {
		func() {
			defer func() {
				printed(t, "cannot construct wasm function from go function of type "+reflect.TypeOf(fn).String())(recover())
			}()
			wazerotest.NewFunction(fn)
		}()
	}
}

func TestGlobals(t *testing.T) {
	m := &wazerotest.Module{Globals: []*wazerotest.Global{
		wazerotest.GlobalI32(-1, "a", "b"),
		wazerotest.GlobalI64(-2),
		wazerotest.GlobalF32(0.1),
		wazerotest.GlobalF64(1e21),
		{ValueType: api.ValueTypeExternref, Value: 255},
	}}
	printed(t, "[-1 -2 0.1 1e+21 0xff] 5")(m.Globals, m.NumGlobal())
	printed(t, "4294967295 126 <nil>")(m.ExportedGlobal("b").Get(), m.Global(1).Type(), m.ExportedGlobal("c"))
}

func TestMemoryAccess(t *testing.T) {
	const end = wazerotest.PageSize
	m := wazerotest.NewMemory(1)
	printed(t, "true true")(m.WriteUint64Le(end-8, 0x0807060504030201), m.WriteFloat32Le(0, 1.5))
	printed(t, "8 true")(m.ReadByte(end - 1))
	printed(t, "2055 true")(m.ReadUint16Le(end - 2))
	printed(t, "1.5 true")(m.ReadFloat32Le(0))
	printed(t, "0 false")(m.ReadUint32Le(end - 3))
	printed(t, "[] false")(m.Read(1, math.MaxUint32))
	printed(t, "false false false")(m.WriteUint64Le(end-7, 0), m.WriteString(end-1, "ab"), m.WriteByte(end, 0))
	printed(t, "true true true")(m.WriteByte(end-8, 9), m.WriteUint16Le(end-6, 0), m.WriteString(end-1, "a"))
	printed(t, "[9 2 0 0 5 6 7 97] true")(m.Read(end-8, 8))
}

func TestMemoryLimits(t *testing.T) {
	m := wazerotest.NewMemory(wazerotest.PageSize + 1)
	m.WriteByte(5, 6)
	printed(t, "2 true")(m.Grow(1))
	printed(t, "3 false")(m.Grow(math.MaxUint32))
	printed(t, "3 196608 6")(m.Pages(), m.Size(), m.Bytes[5])

	fixed := wazerotest.NewFixedMemory(1)
	printed(t, "1 false")(fixed.Grow(1))
	printed(t, "[]")(fixed.Definition().ExportNames())
	module := &wazerotest.Module{ModuleName: "mock", ExportMemory: fixed}
	def := module.ExportedMemoryDefinitions()["memory"]
	printed(t, "mock [memory] 1")(def.ModuleName(), def.ExportNames(), def.Min())
	printed(t, "1 true")(def.Max())
	printed(t, "true <nil>")(module.ExportedMemory("memory") == fixed, module.ExportedMemory("other"))
}
