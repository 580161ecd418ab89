package wazero

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/ctxkey"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/instance"
	"github.com/tetratelabs/wazero/internal/sealed"
)

// CompiledModule is a module that is ready for [Runtime.InstantiateModule], any number of times.
type CompiledModule interface {
	// Name returns the name that the module gives itself, which may be empty.
	Name() string

	// ImportedFunctions lists the functions that the module imports, in order.
	ImportedFunctions() []api.FunctionDefinition

	// ExportedFunctions returns the functions that the module exports, by name.
	ExportedFunctions() map[string]api.FunctionDefinition

	// ImportedMemories lists the memory that the module imports, if it does.
	ImportedMemories() []api.MemoryDefinition

	// ExportedMemories returns the module's memory under each name that it is exported by.
	ExportedMemories() map[string]api.MemoryDefinition

	// CustomSections lists the module's custom sections in order, but for the one with its names.
	CustomSections() []api.CustomSection

	// Close lets go of the code. Instances that exist keep working.
	Close(context.Context) error
}

type compiledModule struct {
	*definition.Module
	template *instance.Template

	// These are zero for a host module.
	cache         *cache
	entry         *cacheEntry
	showsSections bool
	closed        atomic.Bool
}

// CompileModule implements [Runtime].
func (r *runtime) CompileModule(ctx context.Context, binary []byte) (CompiledModule, error) {
	compiled, err := r.compileGuest(ctx, binary)
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

func (r *runtime) compileGuest(ctx context.Context, binary []byte) (*compiledModule, error) {
	if err := r.modules.Err(); err != nil {
		return nil, err
	}
	if err := failure.CheckHeader(binary); err != nil {
		return nil, err
	}
	listeners := listenersIn(ctx)
	workers, _ := ctx.Value(ctxkey.Workers{}).(int)
	options := tamarack.CompileOptions{Memory: r.MemoryOptions(ctx), Listened: listeners != nil, Workers: workers}
	entry := r.cache.acquire(ctx, engineKey{r.backend, r.features, r.CloseOnContextDone}, binary, options)
	code, err := entry.code()
	if err == nil {
		err = checkMemory(code.Module, r.MemoryLimitPages)
	}
	if err != nil {
		r.cache.release(entry)
		return nil, err
	}
	template := instance.OfGuest(code, r.Settings, listeners)
	return &compiledModule{
		Module: template.Definitions, template: template,
		cache: r.cache, entry: entry, showsSections: r.customSections || r.DebugInfo,
	}, nil
}

func (r *runtime) compileHost(ctx context.Context, name string, funcs []*host.Func) (CompiledModule, error) {
	template := instance.OfHost(name, funcs, listenersIn(ctx))
	return &compiledModule{Module: template.Definitions, template: template}, nil
}

func listenersIn(ctx context.Context) experimental.FunctionListenerFactory {
	factory, _ := ctx.Value(ctxkey.Listeners{}).(experimental.FunctionListenerFactory)
	return factory
}

// checkMemory refuses a module whose memory would start out beyond the limit.
func checkMemory(m *tamarack.Module, limitPages uint32) error {
	for _, t := range m.MemoryTypes() {
		if t.Min > uint64(limitPages) {
			return fmt.Errorf("section memory: min %s over limit of %s", describePages(t.Min), describePages(uint64(limitPages)))
		}
	}
	return nil
}

// describePages gives a size as in "17 pages (1 Mi)".
func describePages(pages uint64) string {
	size, units := pages*64, []string{"Ki", "Mi", "Gi"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%d pages (%d %s)", pages, size, units[0])
}

func (c *compiledModule) Close(context.Context) error {
	if c.entry != nil && c.closed.CompareAndSwap(false, true) {
		c.cache.release(c.entry)
	}
	return nil
}

// checkOpen fails if the module's code has been let go of.
func (c *compiledModule) checkOpen() error {
	if c.closed.Load() && !c.cache.holds(c.entry) {
		return errors.New("source module must be compiled before instantiation")
	}
	return nil
}

func (c *compiledModule) CustomSections() []api.CustomSection {
	sections := []api.CustomSection{}
	if !c.showsSections {
		return sections
	}
	for _, section := range c.Guest().CustomSections() {
		if section.Name != "name" {
			sections = append(sections, &customSection{section: section})
		}
	}
	return sections
}

type customSection struct {
	sealed.Type
	section tamarack.CustomSection
}

func (s *customSection) Name() string { return s.section.Name }

func (s *customSection) Data() []byte { return s.section.Bytes }
