package wazero

import (
	"fmt"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/instance"
)

// RuntimeConfig holds the settings of a [Runtime]. It never changes: each method returns a copy
// with one setting replaced.
type RuntimeConfig interface {
	// WithCoreFeatures sets what modules may use. The default is [api.CoreFeaturesV2].
	WithCoreFeatures(api.CoreFeatures) RuntimeConfig

	// WithMemoryLimitPages bounds each memory, in pages of 64 KiB. The default is 65536, which
	// is all that a guest can address. It panics if given more.
	WithMemoryLimitPages(memoryLimitPages uint32) RuntimeConfig

	// WithMemoryCapacityFromMax gives each memory room for its maximum from the start, so that
	// slices from [api.Memory] go on writing through after it grows.
	WithMemoryCapacityFromMax(memoryCapacityFromMax bool) RuntimeConfig

	// WithDebugInfoEnabled says whether stack traces show source lines, for modules that have
	// DWARF. By default they do.
	WithDebugInfoEnabled(bool) RuntimeConfig

	// WithCompilationCache shares compiled code with the other runtimes that have the same cache.
	WithCompilationCache(CompilationCache) RuntimeConfig

	// WithCustomSections says whether [CompiledModule.CustomSections] is needed. Here that
	// works either way, unless debug information is off too.
	WithCustomSections(bool) RuntimeConfig

	// WithCloseOnContextDone makes a call whose context is done close its module, and fail with
	// a *sys.ExitError. By default a call ignores that. It costs nothing.
	WithCloseOnContextDone(bool) RuntimeConfig
}

// NewRuntimeConfig returns the default settings, which compile to machine code where that can run.
func NewRuntimeConfig() RuntimeConfig { return newRuntimeConfig("") }

// NewRuntimeConfigCompiler insists on machine code. Where that cannot run, compiling a module fails.
func NewRuntimeConfigCompiler() RuntimeConfig { return newRuntimeConfig(tamarack.Native) }

// NewRuntimeConfigInterpreter chooses the interpreter, which runs wherever Go does.
func NewRuntimeConfigInterpreter() RuntimeConfig { return newRuntimeConfig(tamarack.Interpreter) }

const addressablePages = 1 << 16

type runtimeConfig struct {
	instance.Settings
	backend        tamarack.Backend
	features       api.CoreFeatures
	cache          *cache // nil gives each runtime its own
	customSections bool
}

func newRuntimeConfig(backend tamarack.Backend) runtimeConfig {
	settings := instance.Settings{MemoryLimitPages: addressablePages, DebugInfo: true}
	return runtimeConfig{Settings: settings, backend: backend, features: api.CoreFeaturesV2}
}

func (c runtimeConfig) WithCoreFeatures(features api.CoreFeatures) RuntimeConfig {
	c.features = features
	return c
}

func (c runtimeConfig) WithMemoryLimitPages(pages uint32) RuntimeConfig {
	if pages > addressablePages {
		panic(fmt.Errorf("memoryLimitPages invalid: %d > %d", pages, addressablePages))
	}
	c.MemoryLimitPages = pages
	return c
}

func (c runtimeConfig) WithMemoryCapacityFromMax(on bool) RuntimeConfig {
	c.CapacityFromMax = on
	return c
}

func (c runtimeConfig) WithDebugInfoEnabled(on bool) RuntimeConfig {
	c.DebugInfo = on
	return c
}

func (c runtimeConfig) WithCompilationCache(shared CompilationCache) RuntimeConfig {
	c.cache = nil
	if shared != nil {
		c.cache = shared.(*cache)
	}
	return c
}

func (c runtimeConfig) WithCustomSections(on bool) RuntimeConfig {
	c.customSections = on
	return c
}

func (c runtimeConfig) WithCloseOnContextDone(on bool) RuntimeConfig {
	c.CloseOnContextDone = on
	return c
}
