package tamarack

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Struct is a struct in a store's heap, which it keeps alive. Several may
// stand for one struct; see [Store.Same].
type Struct struct{ object }

// An Array is an array in a store's heap, which it keeps alive. Several may stand
// for one array; see [Store.Same].
type Array struct {
	object
	length int
}

type object struct {
	store  *store.Store
	typ    *store.Type
	handle *heap.Handle
}

func newObject(s *store.Store, ref uint32) object {
	return object{s, s.TypeOf(ref), s.Heap.NewHandle(ref)}
}

// NewStruct makes a struct from a value for each of its fields.
func (s *Store) NewStruct(ctx context.Context, t DefType, fields ...any) (*Struct, error) {
	return enter(ctx, s.inner, func() (*Struct, error) {
		if err := t.check(wasm.StructKind); err != nil {
			return nil, err
		}
		ref, err := newFilled(s.inner, s.inner.Define(t.def), fields)
		if err != nil {
			return nil, err
		}
		return &Struct{newObject(s.inner, ref)}, nil
	})
}

// newFilled makes a struct or an exception.
func newFilled(s *store.Store, t *store.Type, fields []any) (uint32, error) {
	types := make([]canon.ValType, len(t.Fields))
	for i, field := range t.Fields {
		types[i] = field.Type
	}
	slots := make([]uint64, store.Slots(types))
	if err := lower(s, "field", types, fields, slots); err != nil {
		return 0, err
	}
	return s.NewObject(t, slots)
}

// NewArray makes an array of the given elements.
func (s *Store) NewArray(ctx context.Context, t DefType, elems ...any) (*Array, error) {
	return s.newArray(ctx, t, len(elems), func(inner *store.Type) (uint32, error) {
		types := slices.Repeat([]canon.ValType{inner.Fields[0].Type}, len(elems))
		slots := make([]uint64, store.Slots(types))
		if err := lower(s.inner, "element", types, elems, slots); err != nil {
			return 0, err
		}
		return s.inner.NewArrayOf(inner, slots)
	})
}

// NewArrayFromBytes makes an array of numbers from their little-endian bytes.
func (s *Store) NewArrayFromBytes(ctx context.Context, t DefType, data []byte) (*Array, error) {
	return s.newArray(ctx, t, len(data), func(inner *store.Type) (uint32, error) {
		elem := inner.Fields[0]
		if elem.Type.IsRef() || len(data)%int(elem.Size) != 0 {
			return 0, fmt.Errorf("%d bytes do not make an %v", len(data), t)
		}
		ref, err := s.inner.NewArray(inner, uint32(len(data)/int(elem.Size)))
		if err == nil {
			copy(s.inner.Heap.Bytes[ref+elem.Offset:], data)
		}
		return ref, err
	})
}

func (s *Store) newArray(ctx context.Context, t DefType, size int, build func(*store.Type) (uint32, error)) (*Array, error) {
	return enter(ctx, s.inner, func() (*Array, error) {
		if err := t.check(wasm.ArrayKind); err != nil {
			return nil, err
		}
		if uint64(size) > math.MaxUint32 {
			return nil, trap.HeapExhausted
		}
		ref, err := build(s.inner.Define(t.def))
		if err != nil {
			return nil, err
		}
		return &Array{newObject(s.inner, ref), int(s.inner.Heap.Length(ref))}, nil
	})
}

// Same reports whether a and b, each a *Struct, *Array, *Func or *Exception, stand
// for the same thing in the store.
func (s *Store) Same(ctx context.Context, a, b any) (bool, error) {
	return enter(ctx, s.inner, func() (same bool, err error) {
		var refs [2]uint32
		var funcs [2]bool
		for i, value := range [...]any{a, b} {
			r, ok := value.(reference)
			if !ok {
				return false, fmt.Errorf("%s does not refer to anything in a store", describe(value))
			}
			refs[i], err = r.refIn(s.inner)
			if err != nil {
				return false, err
			}
			_, funcs[i] = value.(*Func)
		}
		return refs[0] == refs[1] && funcs[0] == funcs[1], nil
	})
}

// Type returns the struct's type.
func (x *Struct) Type() DefType { return DefType{x.typ.Def} }

// Get returns field i. A packed field is extended with zeros.
func (x *Struct) Get(ctx context.Context, i int) (any, error) { return x.get(ctx, x.field, i) }

// Set changes field i, which must be mutable.
func (x *Struct) Set(ctx context.Context, i int, value any) error {
	return x.set(ctx, x.field, i, value)
}

func (x *Struct) field(i int) (field store.Field, mutable bool, err error) {
	if i < 0 || i >= len(x.typ.Fields) {
		return field, false, fmt.Errorf("%v has no field %d", x.Type(), i)
	}
	return x.typ.Fields[i], x.typ.Def.Fields[i].Mutable, nil
}

func (x *Struct) refIn(s *store.Store) (uint32, error) {
	if x == nil {
		return 0, nil
	}
	return x.ref(s)
}

// Type returns the array's type.
func (x *Array) Type() DefType { return DefType{x.typ.Def} }

// Len returns the number of elements.
func (x *Array) Len() int { return x.length }

// Get returns element i. A packed element is extended with zeros.
func (x *Array) Get(ctx context.Context, i int) (any, error) { return x.get(ctx, x.element, i) }

// Set changes element i. The array must be mutable.
func (x *Array) Set(ctx context.Context, i int, value any) error {
	return x.set(ctx, x.element, i, value)
}

// Bytes returns a little-endian copy of an array of numbers.
func (x *Array) Bytes(ctx context.Context) ([]byte, error) {
	return enter(ctx, x.store, func() ([]byte, error) {
		elem := x.typ.Fields[0]
		if elem.Type.IsRef() {
			return nil, fmt.Errorf("an %v has no bytes", x.Type())
		}
		return slices.Clone(x.store.Heap.Bytes[x.handle.Ref+elem.Offset:][:x.length*int(elem.Size)]), nil
	})
}

func (x *Array) element(i int) (field store.Field, mutable bool, err error) {
	if i < 0 || i >= x.length {
		return field, false, trap.ArrayOutOfBounds
	}
	field = x.typ.Fields[0]
	field.Offset += uint32(i) * field.Size
	return field, x.typ.Def.Fields[0].Mutable, nil
}

func (x *Array) refIn(s *store.Store) (uint32, error) {
	if x == nil {
		return 0, nil
	}
	return x.ref(s)
}

func (o *object) ref(s *store.Store) (uint32, error) {
	if o.store != s {
		return 0, errOtherStore
	}
	return o.handle.Ref, nil
}

type locator func(i int) (field store.Field, mutable bool, err error)

func (o *object) get(ctx context.Context, locate locator, i int) (any, error) {
	return enter(ctx, o.store, func() (any, error) {
		field, _, err := locate(i)
		if err != nil {
			return nil, err
		}
		return loadField(o.store, o.handle.Ref, field), nil
	})
}

func (o *object) set(ctx context.Context, locate locator, i int, value any) error {
	return do(ctx, o.store, func() error {
		field, mutable, err := locate(i)
		if err != nil {
			return err
		}
		if !mutable {
			return fmt.Errorf("cannot set %d in %v: it is immutable", i, o.typ.Def)
		}
		slots, err := lowerValue(o.store, field.Type, value)
		if err == nil {
			o.store.Heap.StoreSlots(o.handle.Ref+field.Offset, field.Size, slots[:])
		}
		return err
	})
}

func loadField(s *store.Store, ref uint32, field store.Field) any {
	var slots [2]uint64
	s.Heap.LoadSlots(ref+field.Offset, field.Size, slots[:])
	return liftValue(s, field.Type, slots[:])
}
