package ssa

import (
	"math/bits"
	"math/rand/v2"
)

// Const returns the scalar constant of type t with the given bits. Equal
// constants are the same value.
func (f *Func) Const(t Type, bits uint64) Value {
	if t.Size() == 4 {
		bits = uint64(uint32(bits))
	}
	return f.intern(Const, t, [2]uint64{bits})
}

// VectorConst returns the V128 constant with the given lower and upper half.
func (f *Func) VectorConst(bits [2]uint64) Value { return f.intern(Const, V128, bits) }

// RepeatedConst returns the constant of a vector type that has the given bits in each block.
func (f *Func) RepeatedConst(t Type, bits [2]uint64) Value { return f.intern(Const, t, bits) }

// Zero returns the constant of type t that has no bit set.
func (f *Func) Zero(t Type) Value { return f.intern(Const, t, [2]uint64{}) }

// Context returns the address of the running instance's context.
func (f *Func) Context() Value { return f.intern(Context, I64, [2]uint64{}) }

// ConstBits returns the bits of the constant v.
func (f *Func) ConstBits(v Value) [2]uint64 {
	inst := &f.Insts[v]
	if inst.Type.IsVector() {
		return f.Vectors[inst.Imm]
	}
	return [2]uint64{inst.Imm}
}

// Scalar returns the bits of v, and whether v is a scalar constant.
func (f *Func) Scalar(v Value) (bits uint64, ok bool) {
	inst := &f.Insts[v]
	return inst.Imm, inst.Op == Const && !inst.Type.IsVector()
}

// Floats reports whether an instruction with this Op belongs to no block.
func (op Op) Floats() bool { return op == Const || op == Context }

// A constantTable is an open-addressed set of the values that are in no block.
type constantTable struct {
	slots []Value
	count int
}

const minConstantSlots = 64

func (t *constantTable) reset() {
	t.slots = append(t.slots[:0], make([]Value, minConstantSlots)...)
	t.count = 0
}

func (f *Func) intern(op Op, t Type, bits [2]uint64) Value {
	slot := f.constantSlot(op, t, bits)
	if *slot != None {
		return *slot
	}
	inst := Inst{Op: op, Type: t, Imm: bits[0]}
	if t.IsVector() {
		inst.Imm = uint64(len(f.Vectors))
		f.Vectors = append(f.Vectors, bits)
	}
	v := f.Add(inst)
	*slot = v
	f.constants.count++
	if f.constants.count*2 > len(f.constants.slots) {
		f.growConstants()
	}
	return v
}

// hashKey keeps a module from choosing constants that collide. No output depends on it.
var hashKey = [...]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}

func hashConstant(t Type, x [2]uint64) uint32 {
	high, low := bits.Mul64(x[0]^hashKey[0], x[1]^hashKey[1])
	high, low = bits.Mul64(high^uint64(t), low^hashKey[2])
	return uint32(high ^ low)
}

func (f *Func) constantSlot(op Op, t Type, bits [2]uint64) *Value {
	slots := f.constants.slots
	for i := int(hashConstant(t, bits)); ; i++ {
		slot := &slots[i&(len(slots)-1)]
		if *slot == None {
			return slot
		}
		inst := &f.Insts[*slot]
		if inst.Op == op && inst.Type == t && f.ConstBits(*slot) == bits {
			return slot
		}
	}
}

// growConstants builds a larger table behind the old one, then moves it down.
func (f *Func) growConstants() {
	size := len(f.constants.slots)
	both := append(f.constants.slots, make([]Value, 4*size)...)
	f.constants.slots = both[size:]
	for _, v := range both[:size] {
		if v != None {
			inst := &f.Insts[v]
			*f.constantSlot(inst.Op, inst.Type, f.ConstBits(v)) = v
		}
	}
	f.constants.slots = append(both[:0], both[size:]...)
}
