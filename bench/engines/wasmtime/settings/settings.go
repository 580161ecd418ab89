// Package settings makes Wasmtime's configurations, with options that its C library has
// and its Go bindings lack.
package settings

// #include <stdbool.h>
// #include <stddef.h>
// #include <stdint.h>
// void *wasmtime_pooling_allocation_config_new(void);
// void wasmtime_pooling_allocation_config_delete(void *pool);
// void wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(void *pool, size_t bytes);
// void wasmtime_pooling_allocation_config_table_keep_resident_set(void *pool, size_t bytes);
// void wasmtime_pooling_allocation_strategy_set(void *config, const void *pool);
// void wasmtime_config_wasm_exceptions_set(void *config, bool on);
// void wasmtime_config_wasm_custom_page_sizes_set(void *config, bool on);
// void wasmtime_config_shared_memory_set(void *config, bool on);
import "C"

import (
	"reflect"
	"unsafe"

	"github.com/bytecodealliance/wasmtime-go/v48"
)

func handle(config *wasmtime.Config) unsafe.Pointer {
	return reflect.ValueOf(config).Elem().FieldByName("_ptr").UnsafePointer()
}

// AllFeatures returns the default settings, with each feature that Tamarack has too.
func AllFeatures() *wasmtime.Config {
	config := wasmtime.NewConfig()
	config.SetWasmThreads(true)
	config.SetWasmFunctionReferences(true)
	config.SetWasmGC(true)
	config.SetWasmWideArithmetic(true)
	C.wasmtime_config_wasm_exceptions_set(handle(config), true)
	C.wasmtime_config_wasm_custom_page_sizes_set(handle(config), true)
	C.wasmtime_config_shared_memory_set(handle(config), true)
	return config
}

// Pooling returns the default settings with the pooling allocator, which resets
// up to keptMemory bytes of a memory by copying rather than through the kernel.
func Pooling(keptMemory int) *wasmtime.Config {
	config := wasmtime.NewConfig()
	pool := C.wasmtime_pooling_allocation_config_new()
	defer C.wasmtime_pooling_allocation_config_delete(pool)
	C.wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(pool, C.size_t(keptMemory))
	C.wasmtime_pooling_allocation_config_table_keep_resident_set(pool, 64<<10)
	C.wasmtime_pooling_allocation_strategy_set(handle(config), pool)
	return config
}
