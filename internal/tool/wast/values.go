package wast

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/wasm"
)

// A hostRef is the Go value behind (ref.extern n) and (ref.host n).
type hostRef uint64

func arguments(written []script.Value, params []tamarack.ValType) ([]any, error) {
	args := make([]any, len(written))
	for i, v := range written {
		if i < len(params) && !fits(params[i], v) {
			return nil, fmt.Errorf("argument %d: expected %v, got %v", i, params[i], v)
		}
		args[i] = goValue(v)
	}
	return args, nil
}

func goValue(v script.Value) any {
	switch {
	case v.Form == script.Null:
		return nil
	case v.Form == script.Host:
		return hostRef(v.Low)
	case v.Type == wasm.I32:
		return int32(v.Low)
	case v.Type == wasm.I64:
		return int64(v.Low)
	case v.Type == wasm.F32:
		return math.Float32frombits(uint32(v.Low))
	case v.Type == wasm.F64:
		return math.Float64frombits(v.Low)
	}
	var vector [16]byte
	binary.LittleEndian.PutUint64(vector[:], v.Low)
	binary.LittleEndian.PutUint64(vector[8:], v.High)
	return vector
}

var hierarchies = []tamarack.ValType{tamarack.AnyRef, tamarack.ExternRef, tamarack.FuncRef, tamarack.ExnRef}

// fits reports whether v is a number of type t, or a reference of t's hierarchy.
func fits(t tamarack.ValType, v script.Value) bool {
	switch {
	case v.Form == script.Number:
		return t.Abstract() == v.Type
	case v.Type == 0:
		return t.Abstract().IsRef()
	}
	return slices.ContainsFunc(hierarchies, func(top tamarack.ValType) bool {
		return t.Matches(top) && tamarack.Ref(v.Type.Heap(), true).Matches(top)
	})
}

// A result is a value with the type that its function or global declares.
type result struct {
	value any
	t     tamarack.ValType
}

// exact returns the narrowest description of r that a script could give.
func (r result) exact() script.Value {
	t := r.t.Abstract()
	number := script.Value{Type: t, Lane: t}
	switch v := r.value.(type) {
	case int32:
		number.Low = uint64(uint32(v))
	case int64:
		number.Low = uint64(v)
	case float32:
		number.Low = uint64(math.Float32bits(v))
	case float64:
		number.Low = math.Float64bits(v)
	case [16]byte:
		number.Lane = wasm.I32
		number.Low = binary.LittleEndian.Uint64(v[:])
		number.High = binary.LittleEndian.Uint64(v[8:])
	case nil:
		return script.Value{Form: script.Null, Type: t}
	case hostRef:
		return script.Value{Form: script.Host, Type: wasm.Ref(t.Heap(), true), Low: uint64(v)}
	default:
		return script.Value{Form: script.NonNull, Type: wasm.Ref(r.heapType(), false)}
	}
	return number
}

// heapType returns the abstract type of a reference that is not null.
func (r result) heapType() wasm.HeapType {
	if !r.t.Matches(tamarack.ExternRef) {
		switch r.value.(type) {
		case tamarack.I31:
			return wasm.HeapI31
		case *tamarack.Struct:
			return wasm.HeapStruct
		case *tamarack.Array:
			return wasm.HeapArray
		}
	}
	return r.t.Abstract().Heap()
}

func (r result) String() string { return r.exact().String() }

func (r result) matches(want script.Value) bool {
	got := r.exact()
	switch {
	case want.Form == script.Either:
		return slices.ContainsFunc(want.Alternatives, r.matches)
	case !fits(r.t, want):
		return false
	case want.Form == script.Number:
		return want.MatchesBits(got.Low, got.High)
	case want.Form == script.NonNull:
		return r.value != nil && r.hasHeapTypeOf(want)
	default:
		return got.Form == want.Form && got.Low == want.Low
	}
}

// hasHeapTypeOf reports whether r, which is not null, is of the type that want names, if any.
func (r result) hasHeapTypeOf(want script.Value) bool {
	if want.Type == 0 {
		return true
	}
	return tamarack.Ref(r.heapType(), false).Matches(tamarack.Ref(want.Type.Heap(), false))
}
