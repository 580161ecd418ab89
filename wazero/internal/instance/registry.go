package instance

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/internal/ctxkey"
	"github.com/tetratelabs/wazero/internal/system"
)

// A Registry holds the open modules of one runtime. Its zero value is empty. It is safe for concurrent use.
type Registry struct {
	mu     sync.RWMutex
	open   list.List // of *Module, the newest first
	named  map[string]*Module
	closed error // nil while it is open
}

// A Request is what sets one module apart from others of its template.
type Request struct {
	Name   string          // empty for a module that nothing can import from
	System *system.Context // nil for a host module; it is closed with the module, or if there is none
	Owned  api.Closer      // if not nil, closed with the module
}

// Instantiate makes a module, runs its start section, and registers it.
func (r *Registry) Instantiate(ctx context.Context, t *Template, request Request) (*Module, error) {
	m := &Module{template: t, registry: r, name: request.Name, system: request.System}
	var err error
	if !t.isHost() {
		err = m.instantiate(ctx)
	}
	if err == nil {
		notifier, _ := ctx.Value(ctxkey.CloseNotifier{}).(experimental.CloseNotifier)
		err = r.add(m, farewell{notifier, request.Owned})
	}
	if err != nil {
		_ = m.Close(ctx) // The first error matters more.
		return nil, err
	}
	return m, nil
}

// A farewell is what closing does for a module that has been registered. Either field may be nil.
type farewell struct {
	notifier experimental.CloseNotifier
	owned    api.Closer
}

func (r *Registry) add(m *Module, onClose farewell) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed != nil:
		return errors.New("already closed")
	case r.named[m.name] != nil:
		return fmt.Errorf("module[%s] has already been instantiated", m.name)
	case m.IsClosed():
		return m.exit.Load()
	}
	if m.name != "" {
		if r.named == nil {
			r.named = map[string]*Module{}
		}
		r.named[m.name] = m
	}
	m.listing = r.open.PushFront(m)
	m.farewell = onClose
	return nil
}

// remove follows the marking of m as closed.
func (r *Registry) remove(m *Module) farewell {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.listing != nil {
		r.open.Remove(m.listing)
		delete(r.named, m.name)
	}
	onClose := m.farewell
	m.listing, m.farewell = nil, farewell{}
	return onClose
}

// Named returns the open module with a name, or nil.
func (r *Registry) Named(name string) *Module {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.named[name]
}

// Err returns nil until Close.
func (r *Registry) Err() error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.closed
}

// Close closes all modules, the newest first, and refuses further ones.
func (r *Registry) Close(ctx context.Context, exitCode uint32) error {
	var errs []error
	for _, m := range r.shut(exitCode) {
		errs = append(errs, m.close(ctx, exitCode))
	}
	return errors.Join(errs...)
}

// shut returns the open modules, unless it has been called before.
func (r *Registry) shut(exitCode uint32) (open []*Module) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed != nil {
		return nil
	}
	r.closed = fmt.Errorf("runtime closed with exit_code(%d)", exitCode)
	for e := r.open.Front(); e != nil; e = e.Next() {
		open = append(open, e.Value.(*Module))
	}
	return open
}
