// Package cstruct lays out Go values as WebAssembly's C ABI does. Unlike
// encoding/binary it pads, and unlike Go's own layout it is the same on every host.
package cstruct

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"
)

// A Layout says where the parts of one type lie in a guest's memory. The type is a scalar, an
// array or a struct.
type Layout struct {
	Size     int
	align    int
	elem     *Layout // of an array
	fields   []field // of a struct, except the blank ones, which are only padding
	isStruct bool
}

func (l *Layout) isScalar() bool { return l.elem == nil && !l.isStruct }

// A codec is binary.Decode or binary.Encode.
type codec func(data []byte, order binary.ByteOrder, value any) (int, error)

type field struct {
	index, offset int
	*Layout
}

var layouts sync.Map // by reflect.Type

// Of returns the layout of t, or says why it has none.
func Of(t reflect.Type) (*Layout, error) {
	if known, ok := layouts.Load(t); ok {
		return known.(*Layout), nil
	}
	l, err := layOut(t)
	if err == nil {
		layouts.Store(t, l)
	}
	return l, err
}

func layOut(t reflect.Type) (*Layout, error) {
	switch t.Kind() {
	case reflect.Bool, reflect.Float32, reflect.Float64,
		reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return &Layout{Size: int(t.Size()), align: int(t.Size())}, nil
	case reflect.Array:
		elem, err := Of(t.Elem())
		if err != nil {
			return nil, err
		}
		return &Layout{Size: elem.Size * t.Len(), align: elem.align, elem: elem}, nil
	case reflect.Struct:
		return layOutStruct(t)
	}
	return nil, fmt.Errorf("%v has no fixed size in a guest's memory", t)
}

func layOutStruct(t reflect.Type) (*Layout, error) {
	l := &Layout{align: 1, isStruct: true}
	for i := range t.NumField() {
		f := t.Field(i)
		part, err := Of(f.Type)
		if err != nil {
			return nil, fmt.Errorf("field %s of %v: %w", f.Name, t, err)
		}
		offset := roundUp(l.Size, part.align)
		if f.IsExported() {
			l.fields = append(l.fields, field{index: i, offset: offset, Layout: part})
		} else if f.Name != "_" {
			return nil, fmt.Errorf("field %s of %v is not exported", f.Name, t)
		}
		l.Size = offset + part.Size
		l.align = max(l.align, part.align)
	}
	l.Size = roundUp(l.Size, l.align)
	return l, nil
}

func roundUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// Read sets the addressable v from the first Size bytes of data.
func (l *Layout) Read(data []byte, v reflect.Value) { l.transfer(binary.Decode, data, v) }

// Write puts the addressable v in the first Size bytes of data.
func (l *Layout) Write(data []byte, v reflect.Value) { l.transfer(binary.Encode, data, v) }

// transfer copies between data and v, in the direction of the codec. The codec cannot fail, since
// the layout vouches for the type and the caller for the size.
func (l *Layout) transfer(code codec, data []byte, v reflect.Value) {
	switch {
	case l.isStruct:
		for _, f := range l.fields {
			f.transfer(code, data[f.offset:], v.Field(f.index))
		}
	case l.isScalar():
		_, _ = code(data, binary.LittleEndian, v.Addr().Interface())
	case l.elem.isScalar(): // such an array has no padding, so one call does it all
		_, _ = code(data, binary.LittleEndian, v.Slice(0, v.Len()).Interface())
	default:
		for i := range v.Len() {
			l.elem.transfer(code, data[i*l.elem.Size:], v.Index(i))
		}
	}
}
