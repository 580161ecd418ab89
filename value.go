package tamarack

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// An I31 is an i31 reference, from [MinI31] to [MaxI31]. It comes from a guest with its sign
// extended. One that is out of range is an error.
type I31 int32

// The range of an [I31].
const (
	MinI31 I31 = -1 << 30
	MaxI31 I31 = 1<<30 - 1
)

// lift converts the values in slots to Go. It never collects.
func lift(s *store.Store, types []canon.ValType, slots []uint64) []any {
	values := make([]any, len(types))
	for i, t := range types {
		values[i] = liftValue(s, t, slots)
		slots = slots[store.Slots(types[i:i+1]):]
	}
	return values
}

func liftValue(s *store.Store, t canon.ValType, slots []uint64) any {
	bits := slots[0]
	switch t.Unpacked() {
	case wasm.I32:
		return int32(bits)
	case wasm.I64:
		return int64(bits)
	case wasm.F32:
		return math.Float32frombits(uint32(bits))
	case wasm.F64:
		return math.Float64frombits(bits)
	case wasm.V128:
		var vector [16]byte
		binary.LittleEndian.PutUint64(vector[:], bits)
		binary.LittleEndian.PutUint64(vector[8:], slots[1])
		return vector
	default:
		return liftRef(s, t, uint32(bits))
	}
}

func liftRef(s *store.Store, t canon.ValType, ref uint32) any {
	switch {
	case ref == 0:
		return nil
	case !store.Traced(t):
		return newFunc(s.Func(ref))
	case !heap.IsObject(ref):
		return I31(int32(ref) >> 1)
	}
	switch s.TypeOf(ref).Kind {
	case layout.KindStruct:
		return &Struct{newObject(s, ref)}
	case layout.KindArray:
		return &Array{newObject(s, ref), int(s.Heap.Length(ref))}
	case layout.KindException:
		return &Exception{s.Exception(ref)}
	default:
		return s.Heap.Host(ref)
	}
}

// lower checks Go values and converts them to slots. An error calls each a noun, such as
// "argument". Converting one may collect, so the references before it are pinned meanwhile.
func lower(s *store.Store, noun string, types []canon.ValType, values []any, slots []uint64) (err error) {
	if len(values) != len(types) {
		return fmt.Errorf("wrong number of %ss: expected %d, got %d", noun, len(types), len(values))
	}
	var pinned []int
	slot := 0
	for i, t := range types {
		var value [2]uint64
		value, err = lowerValue(s, t, values[i])
		if err != nil {
			err = fmt.Errorf("%s %d: %w", noun, i, publicError(err))
			break
		}
		if store.Traced(t) {
			s.Pin(uint32(value[0]))
			pinned = append(pinned, slot)
		}
		slot += copy(slots[slot:], value[:store.Slots(types[i:i+1])])
	}
	for _, slot := range slices.Backward(pinned) {
		slots[slot] = uint64(s.Unpin())
	}
	return err
}

func lowerValue(s *store.Store, t canon.ValType, value any) (slots [2]uint64, err error) {
	if !t.IsRef() {
		slots, ok := lowerNumber(t.Unpacked(), value)
		if !ok {
			return slots, wrongType(t, value)
		}
		if !fits(t.ValType, value, slots[0]) {
			return slots, fmt.Errorf("%v does not fit in an %v", value, t)
		}
		return slots, nil
	}
	ref, ok, err := lowerRef(s, t, value)
	switch {
	case err == errOtherStore:
		return slots, fmt.Errorf("cannot use this %T: %w", value, err)
	case err != nil:
		return slots, err
	case !ok || !s.Matches(ref, t):
		return slots, wrongType(t, value)
	}
	return [2]uint64{uint64(ref)}, nil
}

func wrongType(t canon.ValType, value any) error {
	return fmt.Errorf("expected %v, got %s", t, describe(value))
}

// fits reports whether a number has kept its value, but for rounding, as the bits of a t.
func fits(t wasm.ValType, value any, bits uint64) bool {
	signed := int32(bits)
	switch t {
	case wasm.I8:
		return signed >= math.MinInt8 && signed <= math.MaxUint8
	case wasm.I16:
		return signed >= math.MinInt16 && signed <= math.MaxUint16
	case wasm.F32:
		wide, isWide := value.(float64)
		overflowed := math.IsInf(float64(math.Float32frombits(uint32(bits))), 0) && !math.IsInf(wide, 0)
		return !isWide || !overflowed
	}
	return true
}

// lowerNumber returns the bits of a Go number, and whether its type can stand for t.
func lowerNumber(t wasm.ValType, value any) (slots [2]uint64, ok bool) {
	switch v := value.(type) {
	case int32:
		return [2]uint64{uint64(uint32(v))}, t == wasm.I32
	case uint32:
		return [2]uint64{uint64(v)}, t == wasm.I32
	case int64:
		return [2]uint64{uint64(v)}, t == wasm.I64
	case uint64:
		return [2]uint64{v}, t == wasm.I64
	case int:
		if t == wasm.I32 {
			inRange := v >= math.MinInt32 && int64(v) <= math.MaxUint32
			return [2]uint64{uint64(uint32(v))}, inRange
		}
		return [2]uint64{uint64(v)}, t == wasm.I64
	case float32:
		return [2]uint64{uint64(math.Float32bits(v))}, t == wasm.F32
	case float64:
		if t == wasm.F32 {
			return lowerNumber(t, float32(v))
		}
		return [2]uint64{math.Float64bits(v)}, t == wasm.F64
	case [16]byte:
		low := binary.LittleEndian.Uint64(v[:])
		high := binary.LittleEndian.Uint64(v[8:])
		return [2]uint64{low, high}, t == wasm.V128
	}
	return slots, false
}

// A reference is a Go value that stands for something in a store.
type reference interface {
	// refIn returns the reference, which is null for a nil pointer. It is called
	// inside s, which may not be the right store.
	refIn(s *store.Store) (uint32, error)
}

// lowerRef returns a reference of t's hierarchy, if value can be one.
func lowerRef(s *store.Store, t canon.ValType, value any) (ref uint32, ok bool, err error) {
	top := t.Top()
	holdsGo := top == wasm.HeapAny || top == wasm.HeapExtern
	switch v := value.(type) {
	case nil:
		return 0, true, nil
	case I31:
		if holdsGo && (v < MinI31 || v > MaxI31) {
			return 0, false, fmt.Errorf("the I31 %d does not fit in 31 bits", v)
		}
		return uint32(v)<<1 | layout.I31Tag, holdsGo, nil
	case *Struct, *Array:
		ok = holdsGo
	case *Func:
		ok = top == wasm.HeapFunc
	case *Exception:
		ok = top == wasm.HeapExn
	}
	switch {
	case ok:
		ref, err = value.(reference).refIn(s)
	case holdsGo:
		ref, err = s.NewHost(value)
	default:
		return 0, false, nil
	}
	return ref, true, err
}

// describe names a value that does not fit.
func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case int:
		return fmt.Sprint("the int ", v)
	case *HostFunc:
		return "a *HostFunc, from which Store.NewFunc makes a funcref"
	case *Func:
		if v != nil {
			return v.Type().String()
		}
	case *Struct:
		if v != nil {
			return v.Type().String()
		}
	case *Array:
		if v != nil {
			return v.Type().String()
		}
	}
	return fmt.Sprintf("%T", value)
}
