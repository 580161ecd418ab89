package regcall_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/regcall"
)

type (
	handle uint32
	ratio  float32
)

var numbers = []reflect.Type{
	reflect.TypeFor[int32](), reflect.TypeFor[uint32](), reflect.TypeFor[handle](),
	reflect.TypeFor[int64](), reflect.TypeFor[uint64](), reflect.TypeFor[uintptr](),
	reflect.TypeFor[float32](), reflect.TypeFor[ratio](), reflect.TypeFor[float64](),
}

type module struct{ api.Module }

func needSupport(t *testing.T) {
	if !regcall.Supported {
		t.Skip("the calling convention of this architecture is not known")
	}
}

// randomNumber returns a value of type t, and its encoding.
func randomNumber(random *rand.Rand, t reflect.Type) (reflect.Value, uint64) {
	v := reflect.New(t).Elem()
	switch {
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
		if t.Size() == 4 {
			return v, api.EncodeF32(float32(v.Float()))
		}
		return v, api.EncodeF64(v.Float())
	case v.CanInt():
		v.SetInt(int64(random.Uint64()))
		return v, uint64(v.Int()) & (math.MaxUint64 >> (64 - t.Bits()))
	}
	v.SetUint(random.Uint64())
	return v, v.Uint()
}

// randomArguments returns values for the parameters of t, as reflect.Call and Func.Call take
// them. The unused half of a 32-bit value's word holds junk.
func randomArguments(random *rand.Rand, t reflect.Type, leading ...any) (values []reflect.Value, stack []uint64) {
	for param := range t.Ins() {
		if param.Kind() == reflect.Interface {
			values = append(values, reflect.ValueOf(leading[len(values)]))
			continue
		}
		value, bits := randomNumber(random, param)
		if param.Size() == 4 {
			bits |= random.Uint64() << 32
		}
		values = append(values, value)
		stack = append(stack, bits)
	}
	return values, stack
}

func randomSignature(random *rand.Rand) reflect.Type {
	params := []reflect.Type{reflect.TypeFor[context.Context](), reflect.TypeFor[api.Module]()}
	params = params[:random.IntN(3)]
	// Drawing from a random few makes long runs of one class likely.
	first := random.IntN(len(numbers))
	few := numbers[first : first+1+random.IntN(len(numbers)-first)]
	for range random.IntN(regcall.MaxParams + 1) {
		params = append(params, few[random.IntN(len(few))])
	}
	results := []reflect.Type{numbers[random.IntN(len(numbers))]}
	return reflect.FuncOf(params, results[:random.IntN(2)], false)
}

func TestAgreesWithReflect(t *testing.T) {
	needSupport(t)
	random := rand.New(rand.NewPCG(1, 2))
	ctx, mod := t.Context(), &module{}
	for range 20_000 {
		signature := randomSignature(random)
		var results []reflect.Value
		var wantResults []uint64
		for result := range signature.Outs() {
			value, bits := randomNumber(random, result)
			results = append(results, value)
			wantResults = append(wantResults, bits)
		}
		var received []any
		fn := reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
			for _, arg := range args {
				received = append(received, arg.Interface())
			}
			return results
		})

		values, stack := randomArguments(random, signature, ctx, mod)
		fn.Call(values)
		want := received
		received = nil

		stack = append(stack, 0xdead)
		wantStack := slices.Clone(stack)
		copy(wantStack, wantResults)
		regcall.New(fn).Call(ctx, mod, stack)
		if !slices.Equal(received, want) || !slices.Equal(stack, wantStack) {
			t.Fatalf("%v received %v and left %x, want %v and %x", signature, received, stack, want, wantStack)
		}
	}
}

// disturb moves the stack, if it is small, and collects garbage.
func disturb(depth int) byte {
	var ballast [1024]byte
	if depth == 0 {
		runtime.GC()
		return 0
	}
	ballast[depth] = disturb(depth - 1)
	return ballast[depth/2]
}

type recorder struct{ received []any }

func (r *recorder) mixed(ctx context.Context, mod api.Module, a int32, b float32, c uint64, d handle, e, f int32, g uint32, h int64, i ratio, j int32, k handle, l uintptr) ratio {
	disturb(100)
	r.received = []any{ctx, mod, a, b, c, d, e, f, g, h, i, j, k, l}
	return i
}

func uniform[T any](r *recorder) any {
	return func(ctx context.Context, mod api.Module, a, b, c, d, e, f, g, h, i, j, k, l T) T {
		disturb(100)
		r.received = []any{ctx, mod, a, b, c, d, e, f, g, h, i, j, k, l}
		return l
	}
}

// Compiled funcs spill their arguments into the caller's frame, which reflect's do not.
func TestCompiledFuncsSurviveStackGrowthAndCollection(t *testing.T) {
	needSupport(t)
	random := rand.New(rand.NewPCG(3, 4))
	r := new(recorder)
	for _, fn := range []any{r.mixed, uniform[int32](r), uniform[uint64](r), uniform[float32](r), uniform[float64](r)} {
		fn := reflect.ValueOf(fn)
		ctx, mod := t.Context(), &module{}
		values, stack := randomArguments(random, fn.Type(), ctx, mod)
		fn.Call(values)
		want := r.received
		r.received = nil

		done := make(chan struct{})
		go func() { // for a small stack
			defer close(done)
			regcall.New(fn).Call(ctx, mod, stack)
		}()
		<-done
		if !slices.Equal(r.received, want) {
			t.Errorf("%v received %v, want %v", fn.Type(), r.received, want)
		}
	}
}

func TestRefusesOtherSignatures(t *testing.T) {
	type ownContext context.Context
	for _, fn := range []any{
		func(_, _, _, _, _, _, _, _, _, _, _, _, _ int32) {},
		func() (_, _ int32) { return },
		func(*int32) {},
		func(int8) {},
		func(...int32) {},
		func() string { return "" },
		func(api.Module) {},
		func(ownContext) {},
		func(int32, context.Context) {},
		func(context.Context, *module) {},
	} {
		if regcall.New(reflect.ValueOf(fn)) != nil {
			t.Errorf("accepted %T", fn)
		}
	}
}
