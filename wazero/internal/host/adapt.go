package host

import (
	"context"
	"math"
	"reflect"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/regcall"
)

// adapt returns the api.GoFunction or api.GoModuleFunction that calls fn, whose signature is s.
func adapt(fn reflect.Value, s signature) any {
	var adapter api.GoModuleFunction
	if direct := regcall.New(fn); direct != nil {
		adapter = direct
	} else {
		adapter = &reflected{fn, s}
	}
	if s.hasModule {
		return adapter
	}
	return &moduleless{adapter}
}

// moduleless is the api.GoFunction of an adapter whose func takes no module.
type moduleless struct {
	adapter api.GoModuleFunction
}

func (m *moduleless) Call(ctx context.Context, stack []uint64) { m.adapter.Call(ctx, nil, stack) }

// reflected calls any func that has a signature, on any architecture.
type reflected struct {
	fn reflect.Value
	signature
}

func (r *reflected) Call(ctx context.Context, mod api.Module, stack []uint64) {
	t := r.fn.Type()
	args := make([]reflect.Value, 0, 16) // on the stack, unless there are more
	if r.hasContext {
		args = append(args, interfaceValue(t.In(0), ctx))
	}
	if r.hasModule {
		args = append(args, interfaceValue(t.In(1), mod))
	}
	for _, bits := range stack[:len(r.params)] {
		args = append(args, decode(t.In(len(args)), bits))
	}
	for i, result := range r.fn.Call(args) {
		stack[i] = encode(result)
	}
}

// interfaceValue returns x for a parameter of type t. Keeping the interface type, where that
// is t, spares reflect.Call a slow comparison of method sets.
func interfaceValue[Interface any](t reflect.Type, x Interface) reflect.Value {
	v := reflect.ValueOf(&x).Elem()
	if v.Type() == t {
		return v
	}
	return v.Elem()
}

// decode returns the value of type t that bits encodes.
func decode(t reflect.Type, bits uint64) reflect.Value {
	var v reflect.Value
	switch t.Kind() {
	case reflect.Int32:
		v = reflect.ValueOf(api.DecodeI32(bits))
	case reflect.Uint32:
		v = reflect.ValueOf(api.DecodeU32(bits))
	case reflect.Int64:
		v = reflect.ValueOf(int64(bits))
	case reflect.Uint64:
		v = reflect.ValueOf(bits)
	case reflect.Float32:
		v = reflect.ValueOf(api.DecodeF32(bits))
	case reflect.Float64:
		v = reflect.ValueOf(api.DecodeF64(bits))
	case reflect.Uintptr:
		v = reflect.ValueOf(api.DecodeExternref(bits))
	}
	if v.Type() == t {
		return v
	}
	return v.Convert(t)
}

// encode is the inverse of decode.
func encode(v reflect.Value) uint64 {
	switch v.Kind() {
	case reflect.Int32:
		return api.EncodeI32(int32(v.Int()))
	case reflect.Int64:
		return api.EncodeI64(v.Int())
	case reflect.Float32:
		if !math.IsNaN(v.Float()) {
			return api.EncodeF32(float32(v.Float()))
		}
		// Passing through a float64 would change a signalling NaN.
		return api.EncodeF32(v.Convert(reflect.TypeFor[float32]()).Interface().(float32))
	case reflect.Float64:
		return api.EncodeF64(v.Float())
	}
	return v.Uint()
}
