package wasi

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// knownNeeds maps weak pointers to modules to their threadImports.
var knownNeeds sync.Map

// threadImports returns the imports of a module that take work for each guest:
// thread-spawn and shared memories.
func threadImports(module *tamarack.Module) []tamarack.Import {
	key := weak.Make(module)
	if known, ok := knownNeeds.Load(key); ok {
		return known.([]tamarack.Import)
	}
	needs := slices.DeleteFunc(module.Imports(), func(i tamarack.Import) bool {
		return !isSpawn(i) && (i.Type.Kind != wasm.ExternMemory || !i.Type.Memory.Shared)
	})
	if _, raced := knownNeeds.LoadOrStore(key, needs); !raced {
		runtime.AddCleanup(module, knownNeeds.Delete, any(key))
	}
	return needs
}

func isSpawn(i tamarack.Import) bool { return i.Module == spawnModule && i.Name == spawnName }
