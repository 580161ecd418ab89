package tamarack

import (
	"context"
	"fmt"
	"sync"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// References are offsets within a store, and mean nothing in another. So where two stores are
// linked, one has proxies for the other's functions and tags. A function's proxy is a host function
// that calls it, and carries the references among its values and its exceptions across.

// proxies are those that a store keeps for as long as it lasts.
type proxies struct {
	sync.Mutex
	funcs   map[funcKey]*Func // by the function that each stands for
	origins map[funcKey]*Func // the other way round
	tags    map[*Tag]*Tag     // by the tag that each stands for
}

// A funcKey is the identity of a function.
type funcKey struct {
	instance *store.Instance
	index    uint32
}

func (f *Func) key() funcKey { return funcKey{f.name.Instance, f.name.Index} }

// adopt returns what stands for an extern of another store.
func (im *importer) adopt(extern Extern) (store.Extern, error) {
	s := im.store
	if homeIsClosed(extern) {
		return nil, ErrClosed
	}
	switch e := extern.(type) {
	case *Func:
		if e.name.Via.Closed() {
			return nil, ErrClosed
		}
		return e.proxy().inner(), im.hold(e)
	case *Tag:
		return s.ownTag(e).inner, nil
	case *Global:
		return im.adoptGlobal(e)
	}
	return nil, errBoundElsewhere
}

func homeIsClosed(extern Extern) bool {
	if g, ok := extern.(*Global); ok {
		return g.inner.Store.Closing()
	}
	home, _ := homeOf(extern)
	return home.Closing()
}

var errBoundElsewhere = fmt.Errorf("%w, and can be used only there", errOtherStore)

// hold keeps a function of another store alive for the importer.
func (im *importer) hold(f *Func) error {
	if err := f.name.Instance.Hold(); err != nil {
		return err
	}
	im.held = append(im.held, f.name.Instance)
	return nil
}

func (im *importer) adoptGlobal(g *Global) (store.Extern, error) {
	s, t := im.store, g.inner.Type
	switch {
	case g.inner.Mutable && t.IsRef():
		return nil, errBoundElsewhere
	case g.inner.Mutable:
		return s.inner.Alias(t, true, g.inner.Pin()), nil
	case !t.IsRef():
		return s.inner.Alias(t, false, new(g.inner.First)), nil
	}
	value, err := g.constant()
	if f, isFunc := value.(*Func); isFunc && f.store() != s.inner {
		value, err = s.ownFunc(f), im.hold(f)
	}
	if err != nil {
		return nil, err
	}
	slots, err := lowerValue(s.inner, t, value)
	if err != nil {
		return nil, err
	}
	copied := s.inner.NewGlobal(t, false, slots)
	keepConstantRef(copied)
	return copied, nil
}

// proxy returns a host function that calls f, even after the instance that exports it is closed.
func (f *Func) proxy() *HostFunc {
	target := funcNamed(store.FuncName{Instance: f.name.Instance, Index: f.name.Index}, f.def)
	t := DefType{f.def}
	if !f.def.HasRefs() {
		return NewRawHostFunc(t, func(c *Caller, slots []uint64) error {
			ctx := c.inner().Onward()
			defer ctx.End()
			return c.Store().carryError(ctx, target.CallRaw(ctx, slots))
		})
	}
	return NewHostFunc(t, func(c *Caller, args []any) ([]any, error) {
		ctx := c.inner().Onward()
		defer ctx.End()
		if err := target.store().Owner.(*Store).carry(ctx, args); err != nil {
			return nil, err
		}
		results, err := target.Call(ctx, args...)
		if err != nil {
			return nil, c.Store().carryError(ctx, err)
		}
		return results, c.Store().carry(ctx, results)
	})
}

// carry replaces the functions and exceptions among values with ones that s can use.
func (s *Store) carry(ctx context.Context, values []any) (err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		switch value := values[i].(type) {
		case *Func:
			values[i], err = enter(ctx, s.inner, func() (*Func, error) { return s.ownFunc(value), nil })
		case *Exception:
			values[i], err = s.carryException(ctx, value)
		}
	}
	return err
}

// carryError turns another store's exception into one that a guest in s can catch.
func (s *Store) carryError(ctx context.Context, err error) error {
	exception, ok := err.(*Exception)
	if !ok {
		return err
	}
	carried, err := s.carryException(ctx, exception)
	if err != nil {
		return err
	}
	return carried
}

func (s *Store) carryException(ctx context.Context, e *Exception) (*Exception, error) {
	payload, err := e.Payload(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.carry(ctx, payload); err != nil {
		return nil, err
	}
	tag, err := enter(ctx, s.inner, func() (*Tag, error) { return s.ownTag(e.Tag()), nil })
	if err != nil {
		return nil, err
	}
	thrown := tag.Throw(ctx, payload...)
	if carried, ok := thrown.(*Exception); ok {
		return carried, nil
	}
	return nil, thrown
}

// ownFunc returns what stands for f in s, inside s. Unlike an import, that does not hold f's
// instance, or two stores would keep each other open. Calling it fails once that has been freed.
func (s *Store) ownFunc(f *Func) *Func {
	if origin := f.store().Owner.(*Store).proxies.originOf(f); origin != nil {
		f = origin
	}
	if f.store() == s.inner {
		return f
	}
	p := &s.proxies
	if known := p.funcs[f.key()]; known != nil {
		return known
	}
	proxy := newFunc(s.inner.NewFunc(f.proxy().inner()))

	p.Lock()
	defer p.Unlock()
	if p.funcs == nil {
		p.funcs, p.origins = map[funcKey]*Func{}, map[funcKey]*Func{}
	}
	p.funcs[f.key()] = proxy
	p.origins[proxy.key()] = f
	return proxy
}

// originOf returns nil unless f is one of the proxies. Any goroutine may call it.
func (p *proxies) originOf(f *Func) *Func {
	p.Lock()
	defer p.Unlock()
	return p.origins[f.key()]
}

// ownTag returns what stands for t in s, inside s.
func (s *Store) ownTag(t *Tag) *Tag {
	if t.inner.Store == s.inner {
		return t
	}
	p := &s.proxies
	if p.tags[t] == nil {
		if p.tags == nil {
			p.tags = map[*Tag]*Tag{}
		}
		proxy := s.inner.NewTag(t.inner.Type)
		proxy.Owner = t // Go never sees the proxy.
		p.tags[t] = &Tag{proxy}
	}
	return p.tags[t]
}
