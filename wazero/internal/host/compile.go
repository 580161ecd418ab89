package host

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/tetratelabs/wazero/api"
)

// Compile checks the functions declared for a host module and returns them complete.
// It changes none of its arguments.
//
// A declared function may lack a Name. Its Go may be any func that WithFunc accepts, which
// then gives it its types.
func Compile(module string, declared []*Func, features api.CoreFeatures) ([]*Func, error) {
	if module == "" {
		return nil, errors.New("a module name must not be empty")
	}
	funcs := make([]*Func, len(declared))
	copies := make([]Func, len(declared))
	for i, declaration := range declared {
		copies[i] = *declaration
		funcs[i] = &copies[i]
		if err := funcs[i].complete(features); err != nil {
			return nil, fmt.Errorf("func[%s.%s] %w", module, declaration.ExportName, err)
		}
	}
	return funcs, nil
}

func (f *Func) complete(features api.CoreFeatures) error {
	f.Name = cmp.Or(f.Name, f.ExportName)
	switch f.Go.(type) {
	case api.GoFunction, api.GoModuleFunction:
		// For these, a wrong number of names is no error.
		f.ParamNames = fitNames(f.ParamNames, len(f.Params))
		f.ResultNames = fitNames(f.ResultNames, len(f.Results))
	default:
		if err := f.Adapt(); err != nil {
			return err
		}
	}
	if len(f.Results) <= 1 {
		return nil
	}
	if err := features.RequireEnabled(api.CoreFeatureMultiValue); err != nil {
		return fmt.Errorf("multiple result types invalid as %w", err)
	}
	return nil
}

// Adapt takes f's types from the func in f.Go, and puts that func's adapter in its place.
func (f *Func) Adapt() error {
	fn := reflect.ValueOf(f.Go)
	if fn.Kind() != reflect.Func {
		return fmt.Errorf("kind != func: %s", fn.Kind())
	}
	s, err := signatureOf(fn.Type())
	if err != nil {
		return err
	}
	f.Params = s.params
	f.Results = s.results
	f.Go = adapt(fn, s)
	return cmp.Or(
		checkNames("params", f.ParamNames, len(f.Params)),
		checkNames("results", f.ResultNames, len(f.Results)),
	)
}

// checkNames fails unless there are no names, or one for each of count values.
func checkNames(what string, names []string, count int) error {
	if len(names) == 0 || len(names) == count {
		return nil
	}
	// wazero's text has the two numbers in this order.
	return fmt.Errorf("has %d %s, but %d %s names", len(names), what, count, what)
}

// fitNames returns a name for each of count values, or nil if there are too few.
func fitNames(names []string, count int) []string {
	if len(names) < count {
		return nil
	}
	return names[:count]
}
