package tamarack

import (
	"slices"
	"sync/atomic"
)

// A Key attaches host state to stores and instances, so that one set of host
// functions can serve many guests. It is known by its address:
//
//	var sessionKey tamarack.Key[*Session]
//
// Its methods are safe for concurrent use, and are not calls into a store.
type Key[T any] struct {
	_ byte // so that keys have different addresses
}

// A Scope is a [*Store] or an [*Instance].
type Scope interface{ attached() *attachments }

func (s *Store) attached() *attachments { return &s.data }

func (in *Instance) attached() *attachments { return &in.data }

// attachments is a short list that is replaced rather than changed.
type attachments struct{ list atomic.Pointer[[]attachment] }

type attachment struct{ key, value any }

func (a *attachments) find(key any) any {
	if list := a.list.Load(); list != nil {
		for _, entry := range *list {
			if entry.key == key {
				return entry.value
			}
		}
	}
	return nil
}

// Set attaches a value, in place of any that the scope has under this key.
func (k *Key[T]) Set(scope Scope, value T) {
	for a := scope.attached(); ; {
		old := a.list.Load()
		list := []attachment{{k, &value}}
		if old != nil {
			list = append(list, slices.DeleteFunc(slices.Clone(*old), func(e attachment) bool { return e.key == k })...)
		}
		if a.list.CompareAndSwap(old, &list) {
			return
		}
	}
}

// Lookup returns the value that [Key.Set] has attached to this very scope, if any.
func (k *Key[T]) Lookup(scope Scope) (value T, ok bool) {
	if p, ok := scope.attached().find(k).(*T); ok {
		return *p, true
	}
	return value, false
}

// Get returns the value attached to the caller's instance, or else that attached
// to its store, or else the zero value.
func (k *Key[T]) Get(c *Caller) (value T) {
	var found any
	if in := c.Instance(); in != nil {
		found = in.data.find(k)
	}
	if found == nil {
		found = c.Store().data.find(k)
	}
	if p, ok := found.(*T); ok {
		return *p
	}
	return value
}
