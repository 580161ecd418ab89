package tamarack

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An Engine compiles modules and makes stores. It is safe for concurrent use.
type Engine struct {
	config     Config // with the defaults filled in
	settings   engine.Settings
	askedMode  fiber.Mode   // before this machine had its say
	instances  *store.Quota // nil unless they are limited
	newMachine func(*store.Store) store.Machine
	sampler    atomic.Pointer[store.Sampler]
}

// NewEngine returns an engine with the given settings.
func NewEngine(config Config) (*Engine, error) {
	full := config.withDefaults()
	if err := full.check(); err != nil {
		return nil, err
	}
	if full.PerfMap {
		if err := code.OpenPerfMap(); err != nil {
			return nil, fmt.Errorf("cannot make a perf map: %w", err)
		}
	}
	e := &Engine{
		config:    full,
		settings:  full.settings(),
		askedMode: config.mode(),
		instances: instanceQuota(full.MaxInstances),
	}
	e.newMachine = e.settings.NewMachine
	return e, nil
}

// Config returns the engine's settings, with the defaults filled in.
func (e *Engine) Config() Config { return e.config }

// Compile validates and compiles a module in the binary or the text format. It
// keeps no reference to source. A fault in the module is a [*ValidationError];
// see also [ComplexityError].
func (e *Engine) Compile(ctx context.Context, source []byte) (*Module, error) {
	return e.CompileWith(ctx, source, CompileOptions{})
}

// Validate checks a module as Compile does, without compiling it.
func (e *Engine) Validate(ctx context.Context, source []byte) error {
	_, _, err := e.settings.Read(ctx, source)
	return validationError(err, source)
}
