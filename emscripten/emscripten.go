// Package emscripten supplies what a module built with emcc -sSTANDALONE_WASM
// imports besides WASI: setjmp and longjmp, and the notice that memory has grown.
//
// C++ exceptions need no imports if the module is built with -fwasm-exceptions.
// Those of -fexceptions live in Emscripten's JavaScript library, and are not here.
package emscripten

import (
	"errors"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

const importModule = "env"

// ErrLongjmp is what a longjmp unwinds the guest with. A call fails with it if
// no function that has called setjmp is below. A host function that has called back
// into the guest must return such an error, to let the jump pass.
var ErrLongjmp = errors.New("longjmp found no setjmp to return to")

// Imports returns the Emscripten functions that module imports, for any number of
// its instances. The set is empty for a module that needs none.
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

func function(name string, t tamarack.DefType) *tamarack.HostFunc {
	switch {
	case strings.HasPrefix(name, "invoke_") && takesPointer(t):
		return newInvoke(t)
	case name == "_emscripten_throw_longjmp":
		return tamarack.HostProc0(func(*tamarack.Caller) error { return ErrLongjmp })
	case name == "emscripten_notify_memory_growth" && takesPointer(t) && len(t.Results()) == 0:
		// JavaScript renews its views of the memory here. Ours never moves.
		return tamarack.NewRawHostFunc(t, func(*tamarack.Caller, []uint64) error { return nil })
	}
	return nil
}

// takesPointer reports whether t's first parameter is as wide as a pointer may be.
func takesPointer(t tamarack.DefType) bool {
	params := t.Params()
	return len(params) > 0 && (params[0] == tamarack.I32 || params[0] == tamarack.I64)
}
