package main

// #include <stdbool.h>
// void wasmtime_config_wasm_exceptions_set(void *config, bool on);
// void wasmtime_config_shared_memory_set(void *config, bool on);
import "C"

import (
	"reflect"
	"runtime"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// enableExceptionsAndSharedMemory sets two options that Wasmtime's C library
// has and its Go bindings lack.
func enableExceptionsAndSharedMemory(config *wasmtime.Config) {
	handle := reflect.ValueOf(config).Elem().FieldByName("_ptr").UnsafePointer()
	C.wasmtime_config_wasm_exceptions_set(handle, true)
	C.wasmtime_config_shared_memory_set(handle, true)
	runtime.KeepAlive(config)
}
