// Package cstruct lays out Go values as WebAssembly's C ABI does. Unlike
// encoding/binary it pads, and unlike Go's own layout it is the same on every host.
package cstruct

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"
)

// A Layout says where the parts of one type lie.
type Layout struct {
	Size, align int
	elem        *Layout // of an array
	fields      []field // of a struct, but for those that are skipped
	isStruct    bool
}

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
			l.fields = append(l.fields, field{i, offset, part})
		} else if f.Name != "_" {
			return nil, fmt.Errorf("field %s of %v is not exported", f.Name, t)
		}
		l.Size, l.align = offset+part.Size, max(l.align, part.align)
	}
	l.Size = roundUp(l.Size, l.align)
	return l, nil
}

func roundUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// Read sets the addressable v from the first Size bytes of data.
func (l *Layout) Read(data []byte, v reflect.Value) { l.transfer(binary.Decode, data, v) }

// Write puts the addressable v in the first Size bytes of data.
func (l *Layout) Write(data []byte, v reflect.Value) { l.transfer(binary.Encode, data, v) }

func (l *Layout) transfer(code func([]byte, binary.ByteOrder, any) (int, error), data []byte, v reflect.Value) {
	switch {
	case l.isStruct:
		for _, f := range l.fields {
			f.transfer(code, data[f.offset:], v.Field(f.index))
		}
	case l.elem == nil:
		_, _ = code(data, binary.LittleEndian, v.Addr().Interface()) // the type and the size are right
	case l.elem.elem == nil && !l.elem.isStruct:
		_, _ = code(data, binary.LittleEndian, v.Slice(0, v.Len()).Interface())
	default:
		for i := range v.Len() {
			l.elem.transfer(code, data[i*l.elem.Size:], v.Index(i))
		}
	}
}
