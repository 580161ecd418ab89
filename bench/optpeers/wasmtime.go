// Package optpeers tests that other engines accept what 'tamarack opt' makes of each
// module in the official suite and the corpus. It is here because one of them is Wasmtime.
package optpeers

// #include <stdbool.h>
// void wasmtime_config_wasm_exceptions_set(void *config, bool on);
// void wasmtime_config_wasm_custom_page_sizes_set(void *config, bool on);
import "C"

import (
	"reflect"
	"runtime"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// newWasmtime returns an engine with every feature that Tamarack has and Wasmtime
// offers. Its Go bindings lack two of the options.
func newWasmtime() *wasmtime.Engine {
	config := wasmtime.NewConfig()
	config.SetWasmThreads(true)
	config.SetWasmFunctionReferences(true)
	config.SetWasmGC(true)
	config.SetWasmWideArithmetic(true)
	handle := reflect.ValueOf(config).Elem().FieldByName("_ptr").UnsafePointer()
	C.wasmtime_config_wasm_exceptions_set(handle, true)
	C.wasmtime_config_wasm_custom_page_sizes_set(handle, true)
	runtime.KeepAlive(config)
	return wasmtime.NewEngineWithConfig(config)
}
