package tamarack

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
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

// typedFunc returns an exported function that has the given signature.
func (in *Instance) typedFunc(name string, params, results []ValType) (*fiber.Entry, error) {
	f, err := in.Func(name)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(valTypes(f.def.Params), params) || !slices.Equal(valTypes(f.def.Results), results) {
		return nil, fmt.Errorf("function %q has the type %v, not %v", name, f.def, FuncType(params, results))
	}
	return fiber.NewEntry(&f.name), nil
}
