package wazero

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/instance"
	"github.com/tetratelabs/wazero/internal/system"
	"github.com/tetratelabs/wazero/sys"
)

// Runtime compiles and instantiates modules, and knows the instances by name, so that they can
// import from each other. It is safe for concurrent use.
//
//	r := wazero.NewRuntime(ctx)
//	defer r.Close(ctx)
//	module, err := r.Instantiate(ctx, binary)
type Runtime interface {
	// Instantiate is InstantiateWithConfig with the defaults of [NewModuleConfig].
	Instantiate(ctx context.Context, source []byte) (api.Module, error)

	// InstantiateWithConfig compiles a module and instantiates it. The code is let go of when
	// the instance closes.
	InstantiateWithConfig(ctx context.Context, source []byte, config ModuleConfig) (api.Module, error)

	// NewHostModuleBuilder starts a module of Go functions, which guests import under moduleName.
	NewHostModuleBuilder(moduleName string) HostModuleBuilder

	// CompileModule validates and compiles a module in the binary format.
	CompileModule(ctx context.Context, binary []byte) (CompiledModule, error)

	// InstantiateModule links a module to those that it imports from, and runs its start
	// functions. If one of those exits, the module is closed, and unless the code is zero the
	// error is a *sys.ExitError.
	InstantiateModule(ctx context.Context, compiled CompiledModule, config ModuleConfig) (api.Module, error)

	// CloseWithExitCode closes every module with that code, the newest first, and refuses new ones.
	CloseWithExitCode(ctx context.Context, exitCode uint32) error

	// Module returns the open module with a name, or nil.
	Module(moduleName string) api.Module

	// Close is CloseWithExitCode with zero.
	api.Closer
}

// NewRuntime returns a runtime with the settings of [NewRuntimeConfig].
func NewRuntime(ctx context.Context) Runtime { return NewRuntimeWithConfig(ctx, NewRuntimeConfig()) }

// NewRuntimeWithConfig returns a runtime with the given settings.
func NewRuntimeWithConfig(_ context.Context, rConfig RuntimeConfig) Runtime {
	r := &runtime{runtimeConfig: rConfig.(runtimeConfig)}
	if r.cache == nil {
		r.cache = &r.ownCache
	}
	return r
}

type runtime struct {
	runtimeConfig
	ownCache cache // unused if the configuration has one
	modules  instance.Registry
}

func (r *runtime) Module(name string) api.Module {
	if m := r.modules.Named(name); m != nil {
		return m
	}
	return nil
}

func (r *runtime) Instantiate(ctx context.Context, binary []byte) (api.Module, error) {
	return r.InstantiateWithConfig(ctx, binary, NewModuleConfig())
}

func (r *runtime) InstantiateWithConfig(ctx context.Context, binary []byte, config ModuleConfig) (api.Module, error) {
	compiled, err := r.compileGuest(ctx, binary)
	if err != nil {
		return nil, err
	}
	m, err := r.instantiate(ctx, compiled, config.(*moduleConfig), compiled)
	if m == nil {
		_ = compiled.Close(ctx) // It cannot fail.
	}
	return m, err
}

func (r *runtime) InstantiateModule(ctx context.Context, compiled CompiledModule, config ModuleConfig) (api.Module, error) {
	return r.instantiate(ctx, compiled.(*compiledModule), config.(*moduleConfig), nil)
}

// instantiate makes a module that closes owned with it, unless that is nil. If a start function
// of the configuration fails, it returns the closed module along with the error.
func (r *runtime) instantiate(ctx context.Context, compiled *compiledModule, config *moduleConfig, owned api.Closer) (api.Module, error) {
	if err := r.modules.Err(); err != nil {
		return nil, err
	}
	if err := compiled.checkOpen(); err != nil {
		return nil, err
	}
	request := instance.Request{Name: compiled.Name(), Owned: owned}
	if config.hasName {
		request.Name = config.name
	}
	isGuest := compiled.Guest() != nil
	if isGuest {
		outside, err := system.New(ctx, &config.system)
		if err != nil {
			return nil, err
		}
		request.System = outside
	}
	m, err := r.modules.Instantiate(ctx, compiled.template, request)
	if err != nil {
		return nil, err
	}
	if !isGuest {
		return m, nil
	}
	return m, start(ctx, m, config.startFunctions)
}

// start calls those of the named functions that m exports. After an exit or a failure, m is closed.
func start(ctx context.Context, m api.Module, names []string) error {
	for _, name := range names {
		f := m.ExportedFunction(name)
		if f == nil {
			continue
		}
		_, err := f.Call(ctx)
		if err == nil {
			continue
		}
		_ = m.CloseWithExitCode(ctx, 0) // The function's error matters more.
		exit, hasExited := err.(*sys.ExitError)
		switch {
		case !hasExited:
			return fmt.Errorf("module[%s] function[%s] failed: %w", m.Name(), name, err)
		case exit.ExitCode() != 0:
			return exit
		}
		return nil
	}
	return nil
}

func (r *runtime) Close(ctx context.Context) error { return r.CloseWithExitCode(ctx, 0) }

func (r *runtime) CloseWithExitCode(ctx context.Context, exitCode uint32) error {
	err := r.modules.Close(ctx, exitCode)
	_ = r.ownCache.Close(ctx) // It cannot fail.
	return err
}
