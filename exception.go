package tamarack

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A Tag tells one kind of exception from all others. There is one *Tag for each
// tag, so pointers can be compared.
type Tag struct{ inner *store.Tag }

// NewTag makes a tag whose exceptions carry values of the given types.
func (s *Store) NewTag(ctx context.Context, payload ...ValType) (*Tag, error) {
	return enter(ctx, s.inner, func() (*Tag, error) {
		t := FuncType(payload, nil)
		if t.def == nil {
			return nil, fmt.Errorf("%v are not all types of values", payload)
		}
		tag := &Tag{s.inner.NewTag(t.def)}
		tag.inner.Owner = tag
		return tag, nil
	})
}

// Type implements [Extern].
func (t *Tag) Type() ExternType { return externType(t.inner.ExternType()) }

func (t *Tag) resolve(s *store.Store) (store.Extern, error) {
	if t == nil || t.inner == nil {
		return nil, errNoExtern
	}
	if t.inner.Store == s && t.inner.Swept {
		return nil, ErrClosed
	}
	return importInto(s, t.inner, nil)
}

// Throw returns an [*Exception] with the given payload, or else the error that
// kept it from being made. A host function throws by returning the result.
func (t *Tag) Throw(ctx context.Context, payload ...any) error {
	s := t.inner.Store
	return do(ctx, s, func() error {
		if t.inner.Swept {
			return ErrClosed
		}
		ref, err := newFilled(s, &t.inner.Object, payload)
		if err != nil {
			return err
		}
		return s.Exception(ref)
	})
}

// An Exception is an exception in a store's heap, which it keeps alive. It is the
// error of a call in which no guest caught it, and the value of an exnref.
type Exception struct{ inner *store.Exception }

// Tag returns the tag that made the exception.
func (e *Exception) Tag() *Tag { return e.inner.Tag.Owner.(*Tag) }

// Payload returns the values that the exception carries.
func (e *Exception) Payload(ctx context.Context) ([]any, error) {
	tag := e.inner.Tag
	return enter(ctx, tag.Store, func() ([]any, error) {
		values := make([]any, len(tag.Object.Fields))
		for i, field := range tag.Object.Fields {
			values[i] = loadField(tag.Store, e.inner.Ref(), field)
		}
		return values, nil
	})
}

func (e *Exception) Error() string { return fmt.Sprint("uncaught exception of ", e.Tag().Type()) }

// Unwrap returns the exception as the runtime knows it.
func (e *Exception) Unwrap() error { return e.inner }

func (e *Exception) refIn(s *store.Store) (uint32, error) {
	if e == nil {
		return 0, nil
	}
	if e.inner == nil || e.inner.Tag.Store != s {
		return 0, errOtherStore
	}
	return e.inner.Ref(), nil
}
