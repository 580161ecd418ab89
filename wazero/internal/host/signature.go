package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/tetratelabs/wazero/api"
)

var (
	contextType = reflect.TypeFor[context.Context]()
	moduleType  = reflect.TypeFor[api.Module]()
)

// valueTypes has the kinds of Go types that stand for WebAssembly values.
var valueTypes = map[reflect.Kind]api.ValueType{
	reflect.Int32:   api.ValueTypeI32,
	reflect.Uint32:  api.ValueTypeI32,
	reflect.Int64:   api.ValueTypeI64,
	reflect.Uint64:  api.ValueTypeI64,
	reflect.Float32: api.ValueTypeF32,
	reflect.Float64: api.ValueTypeF64,
	reflect.Uintptr: api.ValueTypeExternref,
}

// A signature is the type of a Go func, read as that of a host function.
type signature struct {
	hasContext, hasModule bool // whether these come before the values
	params, results       []api.ValueType
}

// signatureOf reads the type of the func t, or says what keeps it from being a host function's.
func signatureOf(t reflect.Type) (signature, error) {
	var s signature
	firstValue := 0
	if t.NumIn() > 0 && t.In(0).Kind() == reflect.Interface {
		if implements(t.In(0), moduleType) {
			return s, errors.New("invalid signature: api.Module parameter must be preceded by context.Context")
		}
		s.hasContext = implements(t.In(0), contextType)
	}
	if s.hasContext {
		firstValue++
		s.hasModule = t.NumIn() > 1 && implements(t.In(1), moduleType)
	}
	if s.hasModule {
		firstValue++
	}

	for i := firstValue; i < t.NumIn(); i++ {
		valueType, ok := valueTypes[t.In(i).Kind()]
		if !ok {
			return s, fmt.Errorf("param[%d] is %s", i, describeBadParam(t.In(i)))
		}
		s.params = append(s.params, valueType)
	}
	for i := range t.NumOut() {
		valueType, ok := valueTypes[t.Out(i).Kind()]
		if !ok {
			return s, fmt.Errorf("result[%d] is %s", i, describeBadResult(t.Out(i)))
		}
		s.results = append(s.results, valueType)
	}
	return s, nil
}

// implements is t.Implements(iface), but quick in the usual case.
func implements(t, iface reflect.Type) bool {
	return t == iface || t.Implements(iface)
}

func describeBadParam(t reflect.Type) string {
	for _, leading := range []reflect.Type{moduleType, contextType} {
		if t.Implements(leading) {
			return fmt.Sprintf("a %s, which may be defined only once as param[0]", leading)
		}
	}
	return "unsupported: " + t.Kind().String()
}

func describeBadResult(t reflect.Type) string {
	if t.Implements(reflect.TypeFor[error]()) {
		return "an error, which is unsupported"
	}
	return "unsupported: " + t.Kind().String()
}
