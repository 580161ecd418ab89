package host_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/regcall"
)

const (
	i32 = api.ValueTypeI32
	i64 = api.ValueTypeI64
	f32 = api.ValueTypeF32
	f64 = api.ValueTypeF64
)

type module struct{ experimental.InternalModule }

func compile(tb testing.TB, f host.Func) *host.Func {
	tb.Helper()
	funcs, err := host.Compile("env", []*host.Func{&f}, api.CoreFeaturesV2)
	if err != nil {
		tb.Fatal(err)
	}
	return funcs[0]
}

func call(ctx context.Context, f *host.Func, mod api.Module, stack []uint64) {
	if withModule, ok := f.Go.(api.GoModuleFunction); ok {
		withModule.Call(ctx, mod, stack)
		return
	}
	f.Go.(api.GoFunction).Call(ctx, stack)
}

func TestCompileRefuses(t *testing.T) {
	one, two := []string{"a"}, []string{"a", "b"}
	for want, f := range map[string]host.Func{
		"kind != func: invalid":                                                       {},
		"kind != func: int":                                                           {Go: 1},
		"param[1] is unsupported: string":                                             {Go: func(int32, string) {}},
		"param[0] is unsupported: slice":                                              {Go: func(...int32) {}},
		"param[0] is unsupported: interface":                                          {Go: func(any) {}},
		"result[0] is unsupported: bool":                                              {Go: func() bool { return false }},
		"result[1] is an error, which is unsupported":                                 {Go: func() (_ int32, _ error) { return }},
		"has 2 params, but 1 params names":                                            {Go: func(int32) {}, ParamNames: two},
		"has 1 results, but 0 results names":                                          {Go: func() {}, ResultNames: one},
		"invalid signature: api.Module parameter must be preceded by context.Context": {Go: func(api.Module) {}},
		"param[1] is a context.Context, which may be defined only once as param[0]":   {Go: func(_, _ context.Context) {}},
		"param[2] is a api.Module, which may be defined only once as param[0]":        {Go: func(context.Context, int32, api.Module) {}},
		`multiple result types invalid as feature "multi-value" is disabled`:          {Go: func() (_, _ int32) { return }},
	} {
		f.ExportName = "f"
		_, err := host.Compile("env", []*host.Func{&f}, api.CoreFeaturesV1)
		if err == nil || err.Error() != "func[env.f] "+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_, err := host.Compile("", nil, api.CoreFeaturesV2)
	if err == nil || err.Error() != "a module name must not be empty" {
		t.Errorf("without a name: %v", err)
	}
}

func TestCompileCompletesACopy(t *testing.T) {
	declared := &host.Func{
		ExportName:  "f",
		Params:      []api.ValueType{i32},
		Results:     []api.ValueType{i32, i32},
		ParamNames:  []string{"a", "surplus"},
		ResultNames: []string{"lonely"},
		Go:          api.GoFunc(func(context.Context, []uint64) {}),
	}
	funcs, err := host.Compile("env", []*host.Func{declared}, api.CoreFeaturesV2)
	if err != nil {
		t.Fatal(err)
	}
	f := funcs[0]
	if f.Name != "f" || !slices.Equal(f.ParamNames, []string{"a"}) || f.ResultNames != nil {
		t.Errorf("compiled to %+v", f)
	}
	if declared.Name != "" || len(declared.ParamNames) != 2 {
		t.Errorf("the declaration became %+v", declared)
	}
}

// echo returns its parameters. It has too many results for regcall, so it is reflected everywhere.
func echo[A, B, C, D, E, F, G any](a A, b B, c C, d D, e E, f F, g G) (A, B, C, D, E, F, G) {
	return a, b, c, d, e, f, g
}

func TestValuesKeepTheirBits(t *testing.T) {
	type (
		s32 int32
		u32 uint32
		s64 int64
		u64 uint64
		r32 float32
		r64 float64
		ref uintptr
	)
	const signalling32, signalling64 = 0x7f800001, 0x7ff0000000000001
	types := []api.ValueType{i32, i32, i64, i64, f32, f64, api.ValueTypeExternref}
	for _, fn := range []any{echo[int32, uint32, int64, uint64, float32, float64, uintptr], echo[s32, u32, s64, u64, r32, r64, ref]} {
		f := compile(t, host.Func{Go: fn})
		if !slices.Equal(f.Params, types) || !slices.Equal(f.Results, types) {
			t.Errorf("%T has the types %x and %x", fn, f.Params, f.Results)
		}
		for _, want := range [][]uint64{
			{math.MaxUint32, math.MaxUint32, math.MaxUint64, math.MaxUint64, signalling32, signalling64, math.MaxUint32},
			{1, 2, 3, 4, api.EncodeF32(-5.5), api.EncodeF64(6.5), 7},
		} {
			stack := slices.Clone(want)
			call(t.Context(), f, nil, stack)
			if !slices.Equal(stack, want) {
				t.Errorf("%T turned %x into %x", fn, want, stack)
			}
		}
	}
	stack := []uint64{signalling32}
	call(t.Context(), compile(t, host.Func{Go: func(x r32) r32 { return x }}), nil, stack)
	if stack[0] != signalling32 {
		t.Errorf("a signalling NaN became %x", stack[0])
	}
}

func TestLeadingParameters(t *testing.T) {
	type ownContext context.Context
	ctx, mod := t.Context(), &module{}
	var got []any
	for _, c := range []struct {
		fn   any
		want []any
	}{
		{func(x int32) { got = []any{x} }, []any{int32(7)}},
		{func(c context.Context, x int32) { got = []any{c, x} }, []any{ctx, int32(7)}},
		{func(c ownContext, x int32) { got = []any{c, x} }, []any{ctx, int32(7)}},
		{func(c context.Context, m api.Module, x int32) { got = []any{c, m, x} }, []any{ctx, mod, int32(7)}},
		{func(c context.Context, m experimental.InternalModule, x int32) { got = []any{c, m, x} }, []any{ctx, mod, int32(7)}},
	} {
		got = nil
		f := compile(t, host.Func{Go: c.fn})
		call(ctx, f, mod, []uint64{7})
		_, takesModule := f.Go.(api.GoModuleFunction)
		if !slices.Equal(got, c.want) || takesModule != (len(c.want) == 3) {
			t.Errorf("%T, adapted as %T, received %v", c.fn, f.Go, got)
		}
	}
}

var usualFuncs = []struct {
	name string
	fn   any
}{
	{"nothing", func() {}},
	{"add", func(_ context.Context, x, y uint32) uint32 { return x + y }},
	{"module", func(_ context.Context, _ api.Module, x uint32, y int64, z float32) float32 { return z }},
	{"dozen", func(_ context.Context, _ api.Module, a, _, _, _, _, _, _, _, _, _, _, z int32) int32 { return a + z }},
}

func TestUsualFuncsDoNotAllocate(t *testing.T) {
	if !regcall.Supported {
		t.Skip("every call is reflected on this architecture")
	}
	ctx, mod, stack := t.Context(), &module{}, make([]uint64, 12)
	for _, c := range usualFuncs {
		f := compile(t, host.Func{Go: c.fn})
		if n := testing.AllocsPerRun(100, func() { call(ctx, f, mod, stack) }); n != 0 {
			t.Errorf("%s allocates %v times", c.name, n)
		}
	}
}

func BenchmarkAdapter(b *testing.B) {
	run := func(name string, fn any) {
		b.Run(name, func(b *testing.B) {
			f := compile(b, host.Func{Go: fn})
			ctx, mod := b.Context(), &module{}
			stack := slices.Repeat([]uint64{1000}, 12)
			b.ReportAllocs()
			for b.Loop() {
				call(ctx, f, mod, stack)
			}
		})
	}
	for _, c := range usualFuncs {
		run(c.name, c.fn)
	}
	run("raw", api.GoFunc(func(_ context.Context, stack []uint64) { stack[0] += stack[1] }))
	run("reflected", func(_ context.Context, x, y uint32) (uint32, uint32) { return y, x })
}
