// Package host describes the functions of host modules, and makes them from Go funcs.
package host

import (
	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
)

// Func is a function of a host module.
type Func struct {
	ExportName string
	Name       string // never empty once compiled, unless ExportName is

	Params, Results         []api.ValueType
	ParamNames, ResultNames []string // none, or one for each

	// Go is an api.GoFunction or an api.GoModuleFunction, once compiled.
	Go any

	// Body, if set, is what a guest's call runs in place of Go, for a function that wants the
	// tamarack.Caller. An error ends the guest; a *sys.ExitError reaches the user as it is.
	Body func(c *tamarack.Caller, importer api.Module, stack []uint64) error
}

// Exporter is implemented by wazero.HostModuleBuilder, for the packages under imports.
type Exporter interface {
	// ExportHostFunc adds f to the module, in place of any function with its export name.
	// It does not change f, so modules may share one.
	ExportHostFunc(f *Func)
}
