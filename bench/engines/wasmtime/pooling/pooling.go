// Package pooling turns on Wasmtime's pooling allocator, which its C library has and
// its Go bindings lack.
package pooling

// #include <stddef.h>
// #include <stdint.h>
// void *wasmtime_pooling_allocation_config_new(void);
// void wasmtime_pooling_allocation_config_delete(void *pool);
// void wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(void *pool, size_t bytes);
// void wasmtime_pooling_allocation_config_table_keep_resident_set(void *pool, size_t bytes);
// void wasmtime_pooling_allocation_strategy_set(void *config, const void *pool);
import "C"

import (
	"reflect"
	"runtime"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

// NewConfig returns the default settings with the pooling allocator, which resets
// up to keptMemory bytes of a memory by copying rather than through the kernel.
func NewConfig(keptMemory int) *wasmtime.Config {
	config, pool := wasmtime.NewConfig(), C.wasmtime_pooling_allocation_config_new()
	defer C.wasmtime_pooling_allocation_config_delete(pool)
	C.wasmtime_pooling_allocation_config_linear_memory_keep_resident_set(pool, C.size_t(keptMemory))
	C.wasmtime_pooling_allocation_config_table_keep_resident_set(pool, 64<<10)
	C.wasmtime_pooling_allocation_strategy_set(reflect.ValueOf(config).Elem().FieldByName("_ptr").UnsafePointer(), pool)
	runtime.KeepAlive(config)
	return config
}
