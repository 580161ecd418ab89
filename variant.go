package tamarack

import (
	"context"
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// CompileOptions say what a module's instances are expected to be like. Some need another kind of code
// than the usual. A module can serve any instance, but compiles each further kind when it is first needed.
type CompileOptions struct {
	// Memory is what they will get from [Imports.SetMemoryOptions], or what a memory that they
	// import was made with.
	Memory MemoryOptions
	// Listened says that they will have a listener for all functions.
	Listened bool
	// Workers, if above zero, bounds the goroutines that compile the module. By default there is
	// one for each processor.
	Workers int
}

// CompileWith is [Engine.Compile] for instances that are not the usual ones.
func (e *Engine) CompileWith(ctx context.Context, source []byte, options CompileOptions) (*Module, error) {
	var variant engine.Variant
	if options.Listened {
		variant.Listened = translate.AllFuncs
	}
	variant.Unguarded = e.config.Backend == Native && e.memoryPlan(options.Memory).Allocator != nil
	settings := e.settings.For(variant)
	settings.Workers = options.Workers
	compiled, err := settings.Compile(ctx, source)
	if err != nil {
		return nil, validationError(err, source)
	}
	return e.newModule(compiled, variant), nil
}

// variants holds the kinds of code that a module has.
type variants struct {
	first engine.Variant // that of Module.compiled

	mu     sync.Mutex
	others map[engine.Variant]*engine.Module
}

// variantFor returns the kind of code that an instance needs, given how its memories are made and what it imports.
func (m *Module) variantFor(plan store.MemoryOptions, imports *store.Imports) engine.Variant {
	var variant engine.Variant
	definesSupplied := plan.Allocator != nil && len(m.inner.Memories) > 0
	if !m.inner.IsNative || len(m.inner.MemoryTypes) == 0 {
		variant.Unguarded = m.variants.first.Unguarded // It makes no difference.
	} else {
		variant.Unguarded = definesSupplied || imports.NeedUnguardedCode(m.engine.config.Checked)
	}
	return variant
}

// code returns a variant of m, which it compiles if need be.
func (m *Module) code(ctx context.Context, variant engine.Variant) (*engine.Module, error) {
	v := &m.variants
	if variant == v.first {
		return m.compiled, nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if known := v.others[variant]; known != nil {
		return known, nil
	}
	compiled, err := m.compiled.Recompile(ctx, m.engine.settings.For(variant))
	if err != nil {
		return nil, err
	}
	compiled.Linkable.Owner = m
	if v.others == nil {
		v.others = map[engine.Variant]*engine.Module{}
	}
	v.others[variant] = compiled
	return compiled, nil
}
