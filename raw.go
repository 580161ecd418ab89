package tamarack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Handle is an externref that is only a number, whose meaning is up to the host. It is the one
// kind of reference that a raw slot can hold. There, zero is null.
type Handle uint64

// CallRaw is Call with each value in a slot that holds its bits. A v128 takes two slots, lower
// half first. The results overwrite the arguments, and slots must have room for whichever take
// more. The only references can be externrefs that are each a [Handle]. Without them, it
// allocates nothing after the first few calls.
func (f *Func) CallRaw(ctx context.Context, slots []uint64) error {
	return f.entry.CallSlots(ctx, slots)
}

// A longWay is a Func as a fiber.LongWay.
type longWay Func

func (*longWay) Explain(err error) error { return publicError(err) }

func (f *longWay) CallSlots(ctx context.Context, slots []uint64) error {
	need := slotsOf(f.def)
	switch {
	case len(slots) < need:
		return fmt.Errorf("calling %v takes %d slots, but got %d", f.def, need, len(slots))
	case f.def.HasRefs():
		return (*Func)(f).callWithHandles(ctx, slots)
	}
	return publicError(f.name.CallSlots(ctx, slots))
}

func (f *Func) callWithHandles(ctx context.Context, slots []uint64) error {
	if err := checkRaw(f.def); err != nil {
		return err
	}
	results, err := f.Call(ctx, fromRaw(f.def.Params, slots)...)
	if err != nil {
		return err
	}
	return toRaw(f.def.Results, results, slots)
}

// NewRawHostFunc makes a host function whose values are in slots, as for
// [Func.CallRaw]. The slots are valid until it returns.
func NewRawHostFunc(t DefType, body func(c *Caller, slots []uint64) error) *HostFunc {
	def := t.inner()
	if def.HasRefs() {
		return newHostFuncWithHandles(t, body)
	}
	n := slotsOf(def)
	f := newHostFunc(t, func(c *store.Caller, slots []uint64) error {
		c.Begin()
		err := body((*Caller)(c), slots[:n:n])
		store.Narrow(def.Results, slots)
		return err
	})
	if f.err == nil && isScalar(def) {
		f.inner().Scalar = rawAsScalar(def, body)
	}
	return f
}

func newHostFuncWithHandles(t DefType, body func(*Caller, []uint64) error) *HostFunc {
	f := NewHostFunc(t, func(c *Caller, args []any) ([]any, error) {
		slots := make([]uint64, slotsOf(t.def))
		if err := toRaw(t.def.Params, args, slots); err != nil {
			return nil, err
		}
		if err := body(c, slots); err != nil {
			return nil, err
		}
		return fromRaw(t.def.Results, slots), nil
	})
	f.err = checkRaw(t.def)
	return f
}

// rawAsScalar lets guests call a raw host function the short way.
func rawAsScalar(t *canon.Type, body func(*Caller, []uint64) error) store.ScalarHost {
	paramMasks, resultMask := masksOf(t.Params), cmp.Or(masksOf(t.Results)...)
	n := slotsOf(t)
	return func(c *store.Caller, args []uint64) (uint64, error) {
		slots := c.Slots()
		for i, mask := range paramMasks {
			slots[i] = args[i] & mask
		}
		err := body((*Caller)(c), slots[:n:n])
		return slots[0] & resultMask, err
	}
}

// masksOf returns the bits that count of each number.
func masksOf(types []canon.ValType) []uint64 {
	masks := slices.Repeat([]uint64{math.MaxUint64}, len(types))
	store.Narrow(types, masks)
	return masks
}

func slotsOf(t *canon.Type) int { return max(store.Slots(t.Params), store.Slots(t.Results)) }

// isScalar reports whether a type without references can be that of a store.ScalarHost.
func isScalar(t *canon.Type) bool {
	hasVector := store.Slots(t.Params) != len(t.Params) || store.Slots(t.Results) != len(t.Results)
	return !hasVector && len(t.Params) <= store.MaxScalars && len(t.Results) <= 1
}

// checkRaw refuses a type whose slots would let Go forge or keep a reference.
func checkRaw(t *canon.Type) error {
	lacksBits := func(v canon.ValType) bool { return v.IsRef() && v.Top() != wasm.HeapExtern }
	if slices.ContainsFunc(t.Params, lacksBits) || slices.ContainsFunc(t.Results, lacksBits) {
		return fmt.Errorf("raw slots cannot hold the references in %v, only externrefs", t)
	}
	return nil
}

// fromRaw returns the values in raw slots, whose types checkRaw accepts.
func fromRaw(types []canon.ValType, slots []uint64) []any {
	values := make([]any, len(types))
	for i, t := range types {
		switch {
		case !t.IsRef():
			values[i] = liftValue(nil, t, slots)
		case slots[0] != 0:
			values[i] = Handle(slots[0])
		}
		slots = slots[store.Slots(types[i:i+1]):]
	}
	return values
}

// toRaw undoes fromRaw, for values that a guest has given.
func toRaw(types []canon.ValType, values []any, slots []uint64) error {
	for i, t := range types {
		bits, isNumber := lowerNumber(t.ValType, values[i])
		if !isNumber {
			handle, isHandle := values[i].(Handle)
			if !isHandle && values[i] != nil {
				return fmt.Errorf("a raw slot cannot hold an externref that is a %T, only a Handle", values[i])
			}
			bits[0] = uint64(handle)
		}
		slots = slots[copy(slots, bits[:store.Slots(types[i:i+1])]):]
	}
	return nil
}
