package wasi

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// threadImportsCache maps a weak pointer to a module to its threadImports.
var threadImportsCache sync.Map

// threadImports returns the imports of a module that must be set up for each guest:
// thread-spawn and shared memories.
func threadImports(module *tamarack.Module) []tamarack.Import {
	key := weak.Make(module)
	if known, ok := threadImportsCache.Load(key); ok {
		return known.([]tamarack.Import)
	}
	needs := slices.DeleteFunc(module.Imports(), func(i tamarack.Import) bool {
		return !isSpawn(i) && !isSharedMemory(i)
	})
	if _, raced := threadImportsCache.LoadOrStore(key, needs); !raced {
		runtime.AddCleanup(module, threadImportsCache.Delete, any(key))
	}
	return needs
}

func isSharedMemory(i tamarack.Import) bool {
	return i.Type.Kind == wasm.ExternMemory && i.Type.Memory.Shared
}

func isSpawn(i tamarack.Import) bool { return i.Module == spawnModule && i.Name == spawnName }
