package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// An Instance is a module with state of its own. Looking up its exports is not a
// call into its store, and may be done at any time.
type Instance struct {
	inner *store.Instance
	data  attachments
}

func newInstance(inner *store.Instance, imports []*Imports) *Instance {
	in := &Instance{inner: inner}
	in.data.inherit(imports)
	inner.Owner = in
	for _, tag := range inner.Tags[inner.Module.Imported[wasm.ExternTag]:] {
		tag.Owner = &Tag{tag}
	}
	for _, index := range in.Module().constantRefs {
		keepConstantRef(inner.Globals[index])
	}
	return in
}

// start initializes a new instance, inside its store. One that fails to start is closed.
func (in *Instance) start(ctx context.Context) (started *Instance, err error) {
	defer func() {
		if started == nil { // after a panic too
			in.inner.Abandon()
		}
	}()
	if err := in.inner.Start(ctx); err != nil {
		return nil, err
	}
	return in, nil
}

// Module returns the module that was instantiated.
func (in *Instance) Module() *Module { return in.inner.Module.Owner.(*Module) }

// Store returns the store that holds the instance.
func (in *Instance) Store() *Store { return in.inner.Store.Owner.(*Store) }

// Close ends the instance. Calls to its exports that are under way are stopped, as by
// [Store.Close], and any further use of those exports fails with [ErrClosed].
//
// What other instances have imported from it, or reach through a table, a global or an
// object, stays alive for them. The rest is freed. The store closes with its last
// instance. Close may be called again, from any goroutine, and always returns nil.
func (in *Instance) Close() error {
	in.inner.Close()
	return nil
}

// Export returns the export of that name, or nil.
func (in *Instance) Export(name string) Extern {
	export := in.Module().exports[name]
	if export == nil {
		return nil
	}
	inner, i := in.inner, export.Index
	switch export.Kind {
	case wasm.ExternFunc:
		return funcNamed(inner.FuncName(i))
	case wasm.ExternTable:
		return &Table{inner.Tables[i], inner}
	case wasm.ExternMemory:
		return &Memory{inner: inner.Memories[i], via: inner}
	case wasm.ExternGlobal:
		return &Global{inner: inner.Globals[i], via: inner}
	default:
		return inner.Tags[i].Owner.(*Tag)
	}
}

// Func returns an exported function.
func (in *Instance) Func(name string) (*Func, error) {
	return exported[*Func](in, name, wasm.ExternFunc)
}

// Table returns an exported table.
func (in *Instance) Table(name string) (*Table, error) {
	return exported[*Table](in, name, wasm.ExternTable)
}

// Memory returns an exported memory.
func (in *Instance) Memory(name string) (*Memory, error) {
	return exported[*Memory](in, name, wasm.ExternMemory)
}

// Global returns an exported global.
func (in *Instance) Global(name string) (*Global, error) {
	return exported[*Global](in, name, wasm.ExternGlobal)
}

// Tag returns an exported tag.
func (in *Instance) Tag(name string) (*Tag, error) { return exported[*Tag](in, name, wasm.ExternTag) }

func exported[T Extern](in *Instance, name string, kind wasm.ExternKind) (result T, err error) {
	switch extern := in.Export(name).(type) {
	case T:
		return extern, nil
	case nil:
		return result, fmt.Errorf("%w: %v %q", ErrNoExport, kind, name)
	default:
		return result, fmt.Errorf("%w: %q is a %v, not a %v", ErrNoExport, name, extern.Type().Kind, kind)
	}
}
