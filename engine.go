package tamarack

import (
	"bytes"
	"context"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// An Engine compiles modules and makes stores. It is safe for concurrent use.
type Engine struct {
	config     Config
	asked      Config       // before the defaults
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
	if err := full.openPerfMap(); err != nil {
		return nil, err
	}
	return &Engine{config: full, asked: config, instances: instanceQuota(full.MaxInstances), newMachine: full.machineMaker()}, nil
}

// Config returns the engine's settings, with the defaults filled in.
func (e *Engine) Config() Config { return e.config }

// Compile validates and compiles a module in the binary or the text format. It
// keeps no reference to source. A fault in the module is a [*ValidationError];
// see also [ComplexityError].
func (e *Engine) Compile(ctx context.Context, source []byte) (*Module, error) {
	if e.config.CacheDir != "" && e.config.Backend == Native {
		return e.compileCached(ctx, source)
	}
	return e.compile(ctx, bytes.Clone(source))
}

// compile makes a module that shares its bytes with source.
func (e *Engine) compile(ctx context.Context, source []byte) (*Module, error) {
	encoded, valid, err := e.read(ctx, source)
	if err != nil {
		return nil, err
	}
	code, err := e.compileCode(ctx, valid)
	if err != nil {
		return nil, err
	}
	return e.newModule(encoded, valid, code), nil
}

// Validate checks a module as Compile does, without compiling it.
func (e *Engine) Validate(ctx context.Context, source []byte) error {
	_, _, err := e.read(ctx, source)
	return err
}
