package tamarack

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Number is a Go type that stands for i32, i64, f32 or f64 in a typed function.
type Number interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

func numberType[T Number]() ValType {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Int32, reflect.Uint32:
		return I32
	case reflect.Int64, reflect.Uint64:
		return I64
	case reflect.Float32:
		return F32
	default:
		return F64
	}
}

// typedFunc returns the entry of an exported function that has the given signature.
func (in *Instance) typedFunc(name string, params, results []ValType) (*fiber.ScalarEntry, error) {
	f, err := in.funcOfType(name, params, results)
	if err != nil {
		return nil, err
	}
	return fiber.NewScalarEntry(&f.name), nil
}

func (in *Instance) funcOfType(name string, params, results []ValType) (*Func, error) {
	f, err := in.Func(name)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(valTypes(f.def.Params), params) || !slices.Equal(valTypes(f.def.Results), results) {
		return nil, fmt.Errorf("function %q has the type %v, not %v", name, f.def, FuncType(params, results))
	}
	return f, nil
}

// A typed function is wide if it has more parameters than travel in registers. Its values go through raw slots.

// spareSlots gives each wide call slots of its own, since calls may overlap or nest.
var spareSlots = sync.Pool{New: func() any { return new([]uint64) }}

// callWide returns the function's result, if it has one. With an error, the result is zero.
func (f *Func) callWide(ctx context.Context, args ...uint64) (uint64, error) {
	slots := spareSlots.Get().(*[]uint64)
	defer spareSlots.Put(slots)
	*slots = append((*slots)[:0], args...)
	if err := f.CallRaw(ctx, *slots); err != nil {
		return 0, err
	}
	return (*slots)[0], nil
}

func newWideHostFunc(t DefType, body store.ScalarHost) *HostFunc {
	return NewRawHostFunc(t, func(c *Caller, slots []uint64) error {
		result, err := body((*store.Caller)(c), slots)
		slots[0] = result
		return err
	})
}
