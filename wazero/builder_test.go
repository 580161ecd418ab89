package wazero_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/wasmtest"
)

// newEnvBuilder returns a runtime that is closed with the test, and its builder of "env".
func newEnvBuilder(tb testing.TB) (wazero.Runtime, wazero.HostModuleBuilder) {
	r := wazero.NewRuntime(tb.Context())
	tb.Cleanup(func() { _ = r.Close(context.Background()) })
	return r, r.NewHostModuleBuilder("env")
}

// callerOfEnv instantiates env, and a guest whose returned function passes its parameters on to env.f.
func callerOfEnv(tb testing.TB, r wazero.Runtime, env wazero.HostModuleBuilder, params []string, results string) api.Function {
	tb.Helper()
	if _, err := env.Instantiate(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	var signature, gets string
	for i, param := range params {
		signature += "(param " + param + ")"
		gets += fmt.Sprintf("(local.get %d)", i)
	}
	signature += "(result " + results + ")"
	guest, err := r.Instantiate(tb.Context(), wasmtest.Binary(tb, `(module $guest
		(import "env" "f" (func $f `+signature+`))
		(func (export "run") `+signature+` (call $f `+gets+`)))`))
	if err != nil {
		tb.Fatal(err)
	}
	return guest.ExportedFunction("run")
}

func TestBuilderWithFunc(t *testing.T) {
	type key struct{}
	ctx := context.WithValue(t.Context(), key{}, "value")
	var received string
	for _, c := range []struct {
		fn           any
		params       []string
		results      string
		args, want   []uint64
		wantReceived string
	}{
		{fn: func() { received = "nothing" }, wantReceived: "nothing"},
		{
			fn: func(ctx context.Context, m api.Module, a int32, b float32, c int64, d float64, e uintptr, f, g, h, i uint32) int32 {
				received = fmt.Sprintln(ctx.Value(key{}), m.Name(), a, b, c, d, e, f, g, h, i)
				return a - 1
			},
			params:       []string{"i32", "f32", "i64", "f64", "externref", "i32", "i32", "i32", "i32"},
			results:      "i32",
			args:         []uint64{api.EncodeI32(-1), api.EncodeF32(2.5), api.EncodeI64(-3), api.EncodeF64(4.5), 5, 6, 7, 8, 9},
			want:         []uint64{api.EncodeI32(-2)},
			wantReceived: "value guest -1 2.5 -3 4.5 5 6 7 8 9\n",
		},
		{
			fn: func(ctx context.Context, x uint64) (float64, uint64) {
				received = fmt.Sprint(ctx.Value(key{}))
				return float64(x), x + 1
			},
			params:       []string{"i64"},
			results:      "f64 i64",
			args:         []uint64{3},
			want:         []uint64{api.EncodeF64(3), 4},
			wantReceived: "value",
		},
	} {
		r, env := newEnvBuilder(t)
		env.NewFunctionBuilder().WithFunc(c.fn).Export("f")
		got, err := callerOfEnv(t, r, env, c.params, c.results).Call(ctx, c.args...)
		if err != nil || !slices.Equal(got, c.want) || received != c.wantReceived {
			t.Errorf("%T received %q and gave %x, %v", c.fn, received, got, err)
		}
	}
}

func TestBuilderDefinitions(t *testing.T) {
	_, env := newEnvBuilder(t)
	types, names := []api.ValueType{api.ValueTypeI64}, []string{"x"}
	raw := api.GoModuleFunc(func(context.Context, api.Module, []uint64) {})
	env.NewFunctionBuilder().WithFunc(func() {}).Export("replaced")
	env.NewFunctionBuilder().WithFunc(func(uint32) {}).WithParameterNames("n").Export("second")
	env.NewFunctionBuilder().WithGoModuleFunction(raw, types, types).WithName("own").WithResultNames(names...).Export("replaced")
	compiled, err := env.Compile(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	// None of this reaches what is compiled.
	types[0] = api.ValueTypeF32
	names[0] = "y"
	env.NewFunctionBuilder().WithFunc(func() {}).Export("second")
	env.NewFunctionBuilder().WithFunc(func() {}).Export("late")

	var got []string
	for name, def := range compiled.ExportedFunctions() {
		_, takesModule := def.GoFunction().(api.GoModuleFunction)
		got = append(got, fmt.Sprintf("%d %s %s %x %v %x %v %v", def.Index(), name, def.DebugName(),
			def.ParamTypes(), def.ParamNames(), def.ResultTypes(), def.ResultNames(), takesModule))
	}
	slices.Sort(got)
	if want := []string{"0 replaced env.own 7e [] 7e [x] true", "1 second env.second 7f [n]  [] false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBuilderReportsMistakes(t *testing.T) {
	r, env := newEnvBuilder(t)
	_, err := env.NewFunctionBuilder().WithFunc(func(string) {}).Export("f").Instantiate(t.Context())
	if err == nil || err.Error() != "func[env.f] param[0] is unsupported: string" || r.Module("env") != nil {
		t.Errorf("got %v", err)
	}
}

// BenchmarkBuilderFuncs measures a call into a guest that calls the host once.
func BenchmarkBuilderFuncs(b *testing.B) {
	i32s := []api.ValueType{api.ValueTypeI32, api.ValueTypeI32}
	run := func(name string, define func(wazero.HostFunctionBuilder) wazero.HostFunctionBuilder) {
		b.Run(name, func(b *testing.B) {
			r, env := newEnvBuilder(b)
			define(env.NewFunctionBuilder()).Export("f")
			f := callerOfEnv(b, r, env, []string{"i32", "i32"}, "i32")
			ctx, stack := context.Background(), make([]uint64, 2)
			b.ReportAllocs()
			for b.Loop() {
				if err := f.CallWithStack(ctx, stack); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("WithFunc", func(f wazero.HostFunctionBuilder) wazero.HostFunctionBuilder {
		return f.WithFunc(func(_ context.Context, x, y uint32) uint32 { return x + y })
	})
	run("WithGoFunction", func(f wazero.HostFunctionBuilder) wazero.HostFunctionBuilder {
		return f.WithGoFunction(api.GoFunc(func(_ context.Context, stack []uint64) { stack[0] += stack[1] }), i32s, i32s[:1])
	})
}
