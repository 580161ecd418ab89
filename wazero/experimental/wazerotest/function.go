package wazerotest

import (
	"context"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/sealed"
)

// Function is an api.Function. It has no module and the index 0 until its [Module] takes note of it.
type Function struct {
	sealed.Type

	// GoModuleFunction is what a call runs.
	GoModuleFunction api.GoModuleFunction

	// ParamTypes and ResultTypes are its types. For a call they may be empty, but not nil.
	ParamTypes  []api.ValueType
	ResultTypes []api.ValueType

	// These are the names in the definition, all optional.
	FunctionName string
	DebugName    string
	ParamNames   []string
	ResultNames  []string
	ExportNames  []string

	owner *Module
	index uint32
}

// NewFunction returns a function that calls fn. It panics unless fn is a func that
// wazero.HostFunctionBuilder's WithFunc accepts, and takes a context.Context and an api.Module.
func NewFunction(fn any) *Function {
	adapted := host.Func{Go: fn}
	err := adapted.Adapt()
	call, takesModule := adapted.Go.(api.GoModuleFunction)
	if err != nil || !takesModule {
		panic(fmt.Sprintf("cannot construct wasm function from go function of type %T", fn))
	}
	return &Function{
		GoModuleFunction: call,
		ParamTypes:       append([]api.ValueType{}, adapted.Params...),
		ResultTypes:      append([]api.ValueType{}, adapted.Results...),
	}
}

// Call runs the function. With an error, it returns a zero for each result.
func (f *Function) Call(ctx context.Context, params ...uint64) ([]uint64, error) {
	stack := make([]uint64, max(len(f.ParamTypes), len(f.ResultTypes)))
	copy(stack, params)
	if err := f.CallWithStack(ctx, stack); err != nil {
		return make([]uint64, len(f.ResultTypes)), err
	}
	return stack[:len(f.ResultTypes)], nil
}

// CallWithStack runs the function, if it has types, an implementation and an open module.
func (f *Function) CallWithStack(ctx context.Context, stack []uint64) error {
	switch {
	case f.ParamTypes == nil, f.ResultTypes == nil:
		return errors.New("missing function signature")
	case f.GoModuleFunction == nil:
		return errors.New("missing function implementation")
	case f.owner == nil:
		return errors.New("missing function module")
	case f.owner.IsClosed():
		return f.owner.exit.Load()
	}
	f.GoModuleFunction.Call(ctx, f.owner, stack)
	return nil
}

// Definition returns a view of f's fields.
func (f *Function) Definition() api.FunctionDefinition { return functionView{f: f} }

type functionView struct {
	sealed.Type
	f *Function
}

func (v functionView) ModuleName() string             { return nameOf(v.f.owner) }
func (v functionView) Index() uint32                  { return v.f.index }
func (v functionView) Import() (string, string, bool) { return "", "", false }
func (v functionView) ExportNames() []string          { return v.f.ExportNames }
func (v functionView) Name() string                   { return v.f.FunctionName }
func (v functionView) GoFunction() any                { return v.f.GoModuleFunction }
func (v functionView) ParamTypes() []api.ValueType    { return v.f.ParamTypes }
func (v functionView) ParamNames() []string           { return v.f.ParamNames }
func (v functionView) ResultTypes() []api.ValueType   { return v.f.ResultTypes }
func (v functionView) ResultNames() []string          { return v.f.ResultNames }

func (v functionView) DebugName() string {
	if v.f.DebugName == "" {
		return fmt.Sprintf("%s.$%d", v.ModuleName(), v.f.index)
	}
	return v.f.DebugName
}
