package instance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/ctxkey"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/sys"
)

// A link is what a guest imports.
type link struct {
	imports   *tamarack.Imports
	hostFuncs []*hostFunc          // by the index of an imported function; nil for a guest's
	memory    api.MemoryDefinition // in the module that defines it, or nil
}

// A hostLink is a link to host modules alone, which suits any instance that finds the same ones.
type hostLink struct {
	*link
	sources []*Template
}

// moduleKey leads from an instance to its module.
var moduleKey tamarack.Key[*Module]

// instantiate gives m its instance.
func (m *Module) instantiate(ctx context.Context) error {
	t := m.template
	sources, err := m.findSources(ctx)
	if err != nil {
		return err
	}
	m.link = t.linkTo(sources)

	own := new(tamarack.Imports)
	moduleKey.Set(own, m)
	own.SetMemoryOptions(t.settings.MemoryOptions(ctx))
	t.listeners.AttachTo(own)

	// Only a start section is a call, which its context may end.
	startCtx := ctx
	if t.code.Module.HasStart() {
		startCtx = withSnapshotter(ctx)
	} else if t.settings.CloseOnContextDone {
		startCtx = context.WithoutCancel(ctx)
	}
	in, err := t.code.Module.Instantiate(startCtx, m.link.imports, own)
	if err != nil {
		return m.explainStart(ctx, err)
	}
	if m.instance == nil {
		m.instance = in
	}
	return nil
}

// findSources returns the module for each name that m imports from.
func (m *Module) findSources(ctx context.Context) ([]*Module, error) {
	names := m.template.code.sources
	if len(names) == 0 {
		return nil, nil
	}
	resolve, _ := ctx.Value(ctxkey.ImportResolver{}).(experimental.ImportResolver)
	sources := make([]*Module, len(names))
	for i, name := range names {
		sources[i] = m.findSource(resolve, name)
		if sources[i] == nil {
			return nil, fmt.Errorf("module[%s] not instantiated", name)
		}
	}
	return sources, nil
}

// findSource asks resolve first, unless that is nil. It returns nil if there is no such module,
// or resolve gives one that no runtime has made.
func (m *Module) findSource(resolve experimental.ImportResolver, name string) *Module {
	if resolve == nil {
		return m.registry.Named(name)
	}
	resolved := resolve(name)
	if resolved == nil {
		return m.registry.Named(name)
	}
	source, _ := resolved.(*Module)
	return source
}

// linkTo takes what the guest imports from the modules that findSources has returned.
func (t *Template) linkTo(sources []*Module) *link {
	isOf := func(m *Module, template *Template) bool { return m.template == template }
	if last := t.lastLink.Load(); last != nil && slices.EqualFunc(sources, last.sources, isOf) {
		return last.link
	}
	byName := make(map[string]*Module, len(sources))
	templates := make([]*Template, len(sources))
	for i, source := range sources {
		byName[t.code.sources[i]] = source
		templates[i] = source.template
	}
	l := &link{imports: new(tamarack.Imports)}
	for _, imported := range t.code.imports {
		l.add(imported, byName[imported.Module])
	}
	isGuest := func(t *Template) bool { return !t.isHost() }
	if !slices.ContainsFunc(templates, isGuest) {
		t.lastLink.Store(&hostLink{l, templates})
	}
	return l
}

// add leaves out an import that source lacks, for Tamarack to report.
func (l *link) add(imported tamarack.Import, source *Module) {
	host := source.exportedHostFunc(imported.Name)
	var extern tamarack.Extern
	switch {
	case host != nil:
		extern = host.extern()
	case !source.template.isHost():
		extern = source.instance.Export(imported.Name)
	}
	if extern != nil {
		l.imports.Define(imported.Module, imported.Name, extern)
	}
	switch imported.Type.Kind {
	case wasm.ExternFunc:
		l.hostFuncs = append(l.hostFuncs, host)
	case wasm.ExternMemory:
		l.memory = source.memoryDefinition()
	}
}

// exportedHostFunc returns the host function that m exports under a name, or nil. If m is a guest that
// has imported it, the next importer imports it anew, and so is the module that the function sees.
func (m *Module) exportedHostFunc(name string) *hostFunc {
	if m.template.isHost() {
		return m.template.hostFuncs[name]
	}
	kind, index, ok := m.template.code.Module.ExportIndex(name)
	if !ok || kind != wasm.ExternFunc || int(index) >= len(m.link.hostFuncs) {
		return nil
	}
	return m.link.hostFuncs[index]
}

// explainStart converts the error of instantiating.
func (m *Module) explainStart(ctx context.Context, err error) error {
	if converted := failure.OfLink(err); converted != err {
		return converted
	}
	switch err.(type) {
	case *tamarack.Trap, *tamarack.StopError, *tamarack.Exception:
	default:
		if err != ctx.Err() {
			return err
		}
	}
	err = m.explain(ctx, err)
	if _, hasExited := err.(*sys.ExitError); hasExited {
		return err
	}
	return fmt.Errorf("start %s failed: %w", m.template.describeStart(), err)
}

// describeStart names the start function as in `function[2] export["run"]`.
func (t *Template) describeStart() string {
	index, _ := t.code.Module.StartFunc()
	description := fmt.Sprintf("function[%d]", int(index)-t.Definitions.NumImportedFuncs())
	var quoted []string
	for _, name := range slices.Sorted(slices.Values(t.Definitions.Func(index).ExportNames())) {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if quoted == nil {
		return description
	}
	return description + " export[" + strings.Join(quoted, ",") + "]"
}
