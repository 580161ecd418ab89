package definition

import (
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
)

// A function implements api.FunctionDefinition. It is small, since a module has one for each
// of its functions. What takes work is kept once it is asked for, because listeners ask on every call.
type function struct {
	entry
	signature  atomic.Pointer[signature]
	debugName  atomic.Pointer[string]
	paramNames atomic.Pointer[[]string]
}

type signature struct{ params, results []api.ValueType }

// cached returns what cache points to, and first computes that if it is nil.
func cached[T any](cache *atomic.Pointer[T], compute func() T) T {
	value := cache.Load()
	if value == nil {
		value = new(compute())
		cache.Store(value)
	}
	return *value
}

// host returns nil for a guest's function.
func (f *function) host() *host.Func {
	if f.module.guest != nil {
		return nil
	}
	return f.module.hostFuncs[f.item.index]
}

func (f *function) Name() string {
	if h := f.host(); h != nil {
		return h.Name
	}
	return f.module.guest.Names().Func(f.item.index)
}

func (f *function) DebugName() string {
	return cached(&f.debugName, func() string { return DebugName(f.module.name, f.Name(), f.item.index) })
}

// DebugName joins the names of a module and its function. A function without one goes by its index.
func DebugName(module, function string, index uint32) string {
	if function == "" {
		return module + ".$" + strconv.FormatUint(uint64(index), 10)
	}
	return module + "." + function
}

func (f *function) GoFunction() any {
	if h := f.host(); h != nil {
		return h.Go
	}
	return nil
}

func (f *function) ParamTypes() []api.ValueType {
	return slices.Clone(cached(&f.signature, f.readSignature).params)
}

func (f *function) ResultTypes() []api.ValueType {
	return slices.Clone(cached(&f.signature, f.readSignature).results)
}

func (f *function) readSignature() signature {
	if h := f.host(); h != nil {
		return signature{h.Params, h.Results}
	}
	t := f.module.guest.FuncType(f.item.index)
	return signature{ValueTypes(t.Params()), ValueTypes(t.Results())}
}

func (f *function) ParamNames() []string { return cached(&f.paramNames, f.readParamNames) }

// readParamNames returns nil unless every parameter has a name.
func (f *function) readParamNames() []string {
	if h := f.host(); h != nil {
		return h.ParamNames
	}
	var names []string
	for param := range cached(&f.signature, f.readSignature).params {
		name := f.module.guest.Names().Local(f.item.index, uint32(param))
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// ResultNames returns nil for a guest's function, since a name section cannot give them.
func (f *function) ResultNames() []string {
	if h := f.host(); h != nil {
		return h.ResultNames
	}
	return nil
}
