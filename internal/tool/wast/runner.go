package wast

import (
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// A runner holds the state of a script between its commands.
type runner struct {
	ctx     context.Context
	store   *tamarack.Store
	options Options
	// The latest of each is also under the empty name. One that has failed is
	// nil, so that what follows does not fall back on an older one.
	modules    map[string]*tamarack.Module
	instances  map[string]*tamarack.Instance
	registered map[string]*tamarack.Instance
}

func newRunner(ctx context.Context, engine *tamarack.Engine, options Options) *runner {
	// One store holds all of a script's modules. These limits are always valid.
	store, _ := engine.NewStoreWith(tamarack.Limits{Memory: tamarack.NoLimit, TableElements: tamarack.NoLimit})
	return &runner{
		ctx:        ctx,
		store:      store,
		options:    options,
		modules:    map[string]*tamarack.Module{},
		instances:  map[string]*tamarack.Instance{},
		registered: map[string]*tamarack.Instance{},
	}
}

// bind gives value a name, and makes it the latest.
func bind[T any](names map[string]*T, name string, value *T) {
	names[""] = value
	names[name] = value
}

func lookup[T any](names map[string]*T, noun, name string) (*T, error) {
	switch value, known := names[name]; {
	case value != nil:
		return value, nil
	case known:
		return nil, fmt.Errorf("its %s has failed", noun)
	case name == "":
		return nil, fmt.Errorf("there is no %s yet", noun)
	}
	return nil, fmt.Errorf("there is no %s %q", noun, "$"+name)
}

func (r *runner) run(c *script.Command) error {
	switch c.Kind {
	case script.Define, script.Instantiate:
		m, err := r.compile(c.Module)
		bind(r.modules, c.Name, m)
		if c.Kind == script.Define {
			return err
		}
		return r.bindInstance(c.Name, m, err)
	case script.Instance:
		m, err := lookup(r.modules, "module", c.Definition)
		return r.bindInstance(c.Name, m, err)
	case script.Register:
		instance, err := lookup(r.instances, "instance", c.Name)
		r.registered[c.Text] = instance
		return err
	case script.Do:
		_, err := r.act(c.Action)
		return err
	}
	return r.assert(c)
}

// bindInstance instantiates m, unless getting it has ended in err.
func (r *runner) bindInstance(name string, m *tamarack.Module, err error) error {
	var instance *tamarack.Instance
	if err == nil {
		instance, err = r.instantiate(m)
	}
	bind(r.instances, name, instance)
	return err
}

// errNotBinary is the fault of a (module binary ...) that the engine would take
// for text.
var errNotBinary = errors.New("magic header not detected")

func encode(source *script.Module) ([]byte, error) {
	encoded, err := source.Binary()
	if err == nil && wat.Is(encoded) {
		return nil, errNotBinary
	}
	return encoded, err
}

func (r *runner) compile(source *script.Module) (*tamarack.Module, error) {
	encoded, err := encode(source)
	if err != nil {
		return nil, err
	}
	m, err := r.store.Engine().Compile(r.ctx, encoded)
	if fault, ok := errors.AsType[*tamarack.ValidationError](err); ok {
		if line, column, ok := source.Locate(fault.Offset); ok {
			return nil, &wat.Error{Line: line, Column: column, Message: fault.Message}
		}
	}
	if err == nil && r.options.Rewrite != nil {
		encoded, err = r.options.Rewrite(encoded)
		if err != nil {
			return nil, err
		}
		m, err = r.store.Engine().Compile(r.ctx, encoded)
	}
	if err != nil || r.options.Reload == nil {
		return m, err
	}
	return r.options.Reload(m)
}

func (r *runner) instantiate(m *tamarack.Module) (*tamarack.Instance, error) {
	var imports tamarack.Imports
	for _, needed := range m.Imports() {
		if _, known := r.registered[needed.Module]; !known && needed.Module == "spectest" {
			instance, err := r.spectest()
			if err != nil {
				return nil, fmt.Errorf("making spectest: %v", err) // not the fault that an assertion may expect
			}
			r.registered[needed.Module] = instance
		}
		if from := r.registered[needed.Module]; from != nil && from.Export(needed.Name) != nil {
			imports.Define(needed.Module, needed.Name, from.Export(needed.Name))
		}
	}
	sets := []*tamarack.Imports{&imports}
	if r.options.Imports != nil {
		sets = append(sets, r.options.Imports())
	}
	return r.store.Instantiate(r.ctx, m, sets...)
}

// act reads a global or calls a function.
func (r *runner) act(a *script.Action) ([]result, error) {
	instance, err := lookup(r.instances, "instance", a.Instance)
	if err != nil {
		return nil, err
	}
	if a.Get {
		global, err := instance.Global(a.Export)
		if err != nil {
			return nil, err
		}
		value, err := global.Get(r.ctx)
		return []result{{value, global.Type().Value}}, err
	}
	f, err := instance.Func(a.Export)
	if err != nil {
		return nil, err
	}
	signature := f.Type().Func
	args, err := arguments(a.Args, signature.Params())
	if err != nil {
		return nil, err
	}
	values, err := f.Call(r.ctx, args...)
	types := signature.Results()
	results := make([]result, len(values))
	for i, value := range values {
		results[i] = result{value, types[i]}
	}
	return results, err
}
