package tamarack

import "sync/atomic"

// A Key attaches host state to stores and instances, so that one set of host
// functions can serve many guests. It is known by its address:
//
//	var sessionKey tamarack.Key[*Session]
//
// Its methods are safe for concurrent use, and are not calls into a store.
type Key[T any] struct {
	id byte // its address stands for the key, and is quicker to compare than an interface
}

// A Scope is a [*Store], an [*Instance] or an [*Imports]. What is attached to a set of imports
// is attached to each instance that is then made with it, before its start function runs.
type Scope interface{ attached() *attachments }

func (s *Store) attached() *attachments { return &s.data }

func (in *Instance) attached() *attachments { return &in.data }

func (im *Imports) attached() *attachments { return &im.data }

// attachments is a short list that is replaced rather than changed.
type attachments struct{ first atomic.Pointer[attachment] }

type attachment struct {
	key   *byte
	value any
	next  *attachment
}

func (a *attachments) find(key *byte) any {
	for entry := a.first.Load(); entry != nil; entry = entry.next {
		if entry.key == key {
			return entry.value
		}
	}
	return nil
}

func (a *attachment) without(key *byte) *attachment {
	switch {
	case a == nil:
		return nil
	case a.key == key:
		return a.next
	}
	return &attachment{a.key, a.value, a.next.without(key)}
}

// inherit gives a new instance what is attached to its sets of imports. A later set wins.
func (a *attachments) inherit(sets []*Imports) {
	var all *attachment
	for _, set := range sets {
		if set == nil {
			continue
		}
		first := set.data.first.Load()
		if all == nil {
			all = first // Lists never change, so they can be shared.
			continue
		}
		for entry := first; entry != nil; entry = entry.next {
			all = &attachment{entry.key, entry.value, all.without(entry.key)}
		}
	}
	if all != nil {
		a.first.Store(all)
	}
}

// Set attaches a value, in place of any that the scope has under this key.
func (k *Key[T]) Set(scope Scope, value T) {
	entry := &attachment{key: &k.id, value: &value}
	for a := scope.attached(); ; {
		old := a.first.Load()
		entry.next = old.without(&k.id)
		if a.first.CompareAndSwap(old, entry) {
			return
		}
	}
}

// Lookup returns the value that [Key.Set] has attached to this very scope, if any.
func (k *Key[T]) Lookup(scope Scope) (value T, ok bool) {
	if p, ok := scope.attached().find(&k.id).(*T); ok {
		return *p, true
	}
	return value, false
}

// Get returns the value attached to the caller's instance, or else that attached
// to its store, or else the zero value.
func (k *Key[T]) Get(c *Caller) (value T) {
	var found any
	if in := c.Instance(); in != nil {
		found = in.data.find(&k.id)
	}
	if found == nil {
		found = c.Store().data.find(&k.id)
	}
	if p, ok := found.(*T); ok {
		return *p
	}
	return value
}
