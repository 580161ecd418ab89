package ssa

import "math/bits"

// UpperBound returns a number that the integer v, read as unsigned, never
// exceeds. It looks only a few instructions deep.
func (f *Func) UpperBound(v Value) uint64 { return f.upperBound(v, 4) }

func (f *Func) upperBound(v Value, depth int) uint64 {
	inst := &f.Insts[v]
	all := inst.Type.Mask()
	if inst.Op == Const {
		return inst.Imm
	}
	if depth == 0 {
		return all
	}
	depth--
	x, y := inst.Args[0], inst.Args[1]
	switch inst.Op {
	case Load, AtomicLoad:
		return inst.Shape.Mask()
	case ExtractLaneU:
		return inst.Shape.Lane().Mask()
	case Clz, Ctz, Popcnt:
		return inst.Type.Bits()
	case ExtendI32U, WrapI64, DivU:
		return min(all, f.upperBound(x, depth))
	case And:
		return min(f.upperBound(x, depth), f.upperBound(y, depth))
	case Or, Xor:
		return fill(f.upperBound(x, depth) | f.upperBound(y, depth))
	case Select:
		return max(f.upperBound(y, depth), f.upperBound(inst.Args[2], depth))
	case RemU, Bound:
		return f.upperBound(y, depth)
	case Add:
		if sum, carry := bits.Add64(f.upperBound(x, depth), f.upperBound(y, depth), 0); carry == 0 {
			return min(all, sum)
		}
	case Mul:
		if high, low := bits.Mul64(f.upperBound(x, depth), f.upperBound(y, depth)); high == 0 {
			return min(all, low)
		}
	case ShrU:
		if count, ok := f.Scalar(y); ok {
			return f.upperBound(x, depth) >> (count % inst.Type.Bits())
		}
	case Shl:
		if count, ok := f.Scalar(y); ok {
			count %= inst.Type.Bits()
			if bound := f.upperBound(x, depth); bound <= all>>count {
				return bound << count
			}
		}
	default:
		if inst.Op.IsComparison() {
			return 1
		}
	}
	return all
}

// PossibleBits returns a mask of the bits that the integer v may have set.
func (f *Func) PossibleBits(v Value) uint64 { return fill(f.UpperBound(v)) }

// fill sets every bit below the highest.
func fill(x uint64) uint64 { return 1<<bits.Len64(x) - 1 }

// Signed returns the bits of a constant of the integer type t as a signed number.
func (t Type) Signed(x uint64) int64 {
	unused := 64 - t.Bits()
	return int64(x<<unused) >> unused
}
