// Package emscripten runs C and C++ programs that were built with emcc -sSTANDALONE_WASM.
// It supplies the functions that they import besides WASI: those behind setjmp and longjmp,
// and the notice that memory has grown. Pass the result of [Imports] along with the module:
//
//	err := wasi.Run(ctx, module, config, emscripten.Imports(module))
//
// For C++ exceptions, build with -fwasm-exceptions, which needs no imports. A module built
// with -fexceptions needs Emscripten's JavaScript library, and is not supported.
package emscripten

import (
	"errors"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

const importModule = "env"

// ErrLongjmp is the error by which a longjmp unwinds the guest's stack. A call into the
// guest fails with it if none of the active functions has called setjmp. A host function
// that calls back into the guest and gets this error must return it, so that the jump
// can continue.
var ErrLongjmp = errors.New("longjmp found no setjmp to return to")

// Imports returns the Emscripten functions that module imports. The result can be used for
// any number of instances of the module. It is empty if the module needs none.
func Imports(module *tamarack.Module) *tamarack.Imports {
	imports := new(tamarack.Imports)
	for _, needed := range module.Imports() {
		if needed.Module != importModule || needed.Type.Kind != wasm.ExternFunc {
			continue
		}
		if f := function(needed.Name, needed.Type.Func); f != nil {
			imports.Define(importModule, needed.Name, f)
		}
	}
	return imports
}

// function returns the implementation of an import, or nil if this package has none.
func function(name string, t tamarack.DefType) *tamarack.HostFunc {
	switch {
	case strings.HasPrefix(name, "invoke_") && takesPointer(t):
		return newInvoke(t)
	case name == "_emscripten_throw_longjmp":
		return tamarack.HostProc0(func(*tamarack.Caller) error { return ErrLongjmp })
	case name == "emscripten_notify_memory_growth" && takesPointer(t) && len(t.Results()) == 0:
		// A JavaScript host renews its views of the memory here. Nothing needs renewing in Go.
		return tamarack.NewRawHostFunc(t, func(*tamarack.Caller, []uint64) error { return nil })
	}
	return nil
}

// takesPointer reports whether t's first parameter is an i32 or an i64.
func takesPointer(t tamarack.DefType) bool {
	params := t.Params()
	return len(params) > 0 && (params[0] == tamarack.I32 || params[0] == tamarack.I64)
}
