// Package regcall calls a Go func whose signature is known only at run time, without
// reflect.Call and without allocating.
//
// Go's calling convention (cmd/compile/abi-internal.md) gives integers and floats each their
// own sequence of registers, in the order of the parameters, and packs the integers that are
// left over at the bottom of the caller's frame. So a func of up to twelve numbers finds its
// arguments in the right places if it is called as a func of twelve uint64s and twelve
// float64s, with each argument put in the right one of those. That call is sound because:
//
//   - the context and the module, the only pointers, are passed with their true types;
//   - the caller reserves more stack for arguments and their spills than the callee uses, and
//     the collector reads that stack by the callee's map;
//   - a 32-bit value is the low half of its register, and nobody relies on the other half;
//   - no register survives a call, so surplus arguments and unset results do no harm.
//
// The last but one does not hold on every architecture: see [Supported].
package regcall

import (
	"context"
	"math"
	"reflect"
	"unsafe"

	"github.com/tetratelabs/wazero/api"
)

// Supported is whether this architecture's calling convention is known here.
const Supported = integerRegisters > 0

// MaxParams is the most numbers that a func may take. So many floats fit in registers.
const MaxParams = 12

// Func is a Go func that is ready to be called on encoded values.
type Func struct {
	// One of these is set, to the func under a type that is not its own.
	plain       func(_, _, _, _, _, _, _, _, _, _, _, _ uint64, _, _, _, _, _, _, _, _, _, _, _, _ float64) (uint64, float64)
	withContext func(_ context.Context, _, _, _, _, _, _, _, _, _, _, _, _ uint64, _, _, _, _, _, _, _, _, _, _, _, _ float64) (uint64, float64)
	withModule  func(_ context.Context, _ api.Module, _, _, _, _, _, _, _, _, _, _, _, _ uint64, _, _, _, _, _, _, _, _, _, _, _, _ float64) (uint64, float64)

	params []place
	result place // its mask is 0 if there is none
}

// A place says where a number travels.
type place struct {
	mask  uint64 // the bits that the number has
	float bool   // whether among the float64s or among the uint64s
	index uint8  // in which of those
	shift uint8  // 32 for the second of two 32-bit integers that share a word of the stack
}

// masks has the kinds of numbers that can be passed, and their bits.
var masks = map[reflect.Kind]uint64{
	reflect.Int32:   math.MaxUint32,
	reflect.Uint32:  math.MaxUint32,
	reflect.Float32: math.MaxUint32,
	reflect.Int64:   math.MaxUint64,
	reflect.Uint64:  math.MaxUint64,
	reflect.Uintptr: math.MaxUint64,
	reflect.Float64: math.MaxUint64,
}

// New prepares fn, which must be a func. It returns nil unless the architecture is [Supported]
// and fn takes perhaps a context.Context, then perhaps an api.Module, then at most [MaxParams]
// numbers, and returns at most one number.
func New(fn reflect.Value) *Func {
	t := fn.Type()
	f := new(Func)
	field, interfaces := f.fieldFor(t)
	if !Supported || t.NumIn()-interfaces > MaxParams || t.NumOut() > 1 {
		return nil
	}

	// An interface takes two registers.
	args := assigner{registers: uint8(integerRegisters - 2*interfaces)}
	f.params = make([]place, t.NumIn()-interfaces)
	for i := range f.params {
		f.params[i] = args.assign(t.In(interfaces + i).Kind())
		if f.params[i].mask == 0 {
			return nil
		}
	}
	if t.NumOut() == 1 {
		results := assigner{registers: integerRegisters}
		f.result = results.assign(t.Out(0).Kind())
		if f.result.mask == 0 {
			return nil
		}
	}

	// A func of any type is one pointer, so the field can hold this one.
	reflect.NewAt(t, field).Elem().Set(fn)
	return f
}

// fieldFor returns the field of f for a func of type t, and the number of interfaces that
// both start with.
func (f *Func) fieldFor(t reflect.Type) (field unsafe.Pointer, interfaces int) {
	if t.NumIn() < 1 || t.In(0) != reflect.TypeFor[context.Context]() {
		return unsafe.Pointer(&f.plain), 0
	}
	if t.NumIn() < 2 || t.In(1) != reflect.TypeFor[api.Module]() {
		return unsafe.Pointer(&f.withContext), 1
	}
	return unsafe.Pointer(&f.withModule), 2
}

// An assigner gives numbers their places, in order, as the Go compiler does.
type assigner struct {
	registers        uint8 // how many of the uint64s are in registers; the rest are the stack
	integers, floats uint8 // how many registers of each kind are taken
	stackBytes       uint8 // how much of the stack is taken
}

// assign returns the next place for a number of the given kind. If the kind is not in masks,
// the place's mask is 0.
func (a *assigner) assign(kind reflect.Kind) place {
	p := place{mask: masks[kind]}
	switch {
	case kind == reflect.Float32 || kind == reflect.Float64:
		p.float = true
		p.index = a.floats
		a.floats++
	case a.integers < a.registers:
		p.index = a.integers
		a.integers++
	default:
		size := uint8(4)
		if p.mask == math.MaxUint64 {
			size = 8
		}
		offset := (a.stackBytes + size - 1) / size * size
		p.index = a.registers + offset/8
		p.shift = offset % 8 * 8
		a.stackBytes = offset + size
	}
	return p
}

// Call implements api.GoModuleFunction.
func (f *Func) Call(ctx context.Context, mod api.Module, stack []uint64) {
	var w [MaxParams]uint64
	var x [MaxParams]float64
	for i, p := range f.params {
		bits := stack[i] & p.mask
		if p.float {
			x[p.index] = math.Float64frombits(bits)
		} else {
			w[p.index] |= bits << (p.shift & 63)
		}
	}

	var result uint64
	var floatResult float64
	switch {
	case f.withModule != nil:
		result, floatResult = f.withModule(ctx, mod,
			w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
			x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11])
	case f.withContext != nil:
		result, floatResult = f.withContext(ctx,
			w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
			x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11])
	default:
		result, floatResult = f.plain(
			w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
			x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11])
	}

	if f.result.float {
		result = math.Float64bits(floatResult)
	}
	if f.result.mask != 0 {
		stack[0] = result & f.result.mask
	}
}
