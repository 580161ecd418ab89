package lower

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An arrayType is what lowering needs to know of one.
type arrayType struct {
	field        // the first element
	shift uint64 // from a number of elements to their size
}

func (l *Lowerer) arrayType(index uint32) arrayType {
	element := l.module.Types[index].Fields[0]
	return arrayType{field{element, layout.ArrayElems}, uint64(bits.TrailingZeros32(layout.FieldSize(element.Type)))}
}

func (l *Lowerer) array(v ssa.Value, inst ssa.Inst) ssa.Value {
	args := l.Args(v)
	if inst.Op == ssa.ArrayLen {
		return l.arrayLength(args[0])
	}
	switch t := l.arrayType(inst.Index()); inst.Op {
	case ssa.ArrayNewDefault:
		ref, _ := l.newArray(inst.Index(), args[0])
		return ref
	case ssa.ArrayNew:
		ref, address := l.newArray(inst.Index(), args[1])
		if !l.isZero(args[0]) {
			l.fillArray(t, l.BinaryConst(ssa.Add, address, layout.ArrayElems), args[0], args[1])
		}
		return ref
	case ssa.ArrayNewFixed:
		ref, address := l.newArray(inst.Index(), l.Const(ssa.I32, uint64(len(args))))
		for _, x := range args {
			l.initField(t.field, address, x)
			t.offset += 1 << t.shift
		}
		return ref
	case ssa.ArrayGet, ssa.ArrayGetS, ssa.ArrayGetU:
		return l.loadField(t.field, l.arrayElement(t, args[0], args[1]), inst.Op == ssa.ArrayGetS)
	case ssa.ArraySet:
		l.storeField(t.field, l.arrayElement(t, args[0], args[1]), args[2])
	case ssa.ArrayFill:
		l.fillArray(t, l.arrayRange(t, args[0], args[1], args[3]), args[2], args[3])
	case ssa.ArrayCopy:
		l.checkNotNull(args[2], trap.NullArray)
		to, from := l.arrayRange(t, args[0], args[1], args[4]), l.arrayRange(t, args[2], args[3], args[4])
		l.helper(machcode.HelperMove, to, from, l.arrayBytes(t, args[4]))
	default:
		return l.perform(inst, args...)
	}
	return ssa.None
}

func (l *Lowerer) arrayBytes(t arrayType, count ssa.Value) ssa.Value {
	return l.BinaryConst(ssa.Shl, l.wide(count), t.shift)
}

func (l *Lowerer) newArray(typeIndex uint32, length ssa.Value) (ref, address ssa.Value) {
	t := l.arrayType(typeIndex)
	var size ssa.Value
	if n, ok := l.Scalar(length); ok {
		size = l.Const(ssa.I64, layout.ObjectSize(layout.ArrayElems+n<<t.shift))
	} else {
		padded := l.BinaryConst(ssa.Add, l.arrayBytes(t, length), layout.ArrayElems+layout.ObjectAlign-1)
		size = l.BinaryConst(ssa.And, padded, ^uint64(layout.ObjectAlign-1))
	}
	ref, address = l.allocate(size, l.module.layout.Type(typeIndex))
	l.Store(ssa.I32, ssa.SpaceHeap, address, layout.ArrayLength, length)
	return ref, address
}

func (l *Lowerer) fillArray(t arrayType, first, x, count ssa.Value) {
	l.helper(machcode.HelperFill, first, l.arrayBytes(t, count), l.splat(l.typeOf(t.Type), x))
}

func (l *Lowerer) arrayLength(ref ssa.Value) ssa.Value {
	l.checkNotNull(ref, trap.NullArray)
	return l.Load(ssa.I32, ssa.SpaceFrozen, l.objectAddress(ref), layout.ArrayLength)
}

// arrayElement returns the address to which t's offset is added for an element.
func (l *Lowerer) arrayElement(t arrayType, ref, index ssa.Value) ssa.Value {
	index = l.bound(index, l.arrayLength(ref), trap.ArrayOutOfBounds)
	return l.element(l.objectAddress(ref), index, t.shift)
}

// arrayRange returns the address of the first of count elements from start on.
func (l *Lowerer) arrayRange(t arrayType, ref, start, count ssa.Value) ssa.Value {
	l.checkRange(start, count, l.wide(l.arrayLength(ref)), trap.ArrayOutOfBounds)
	return l.BinaryConst(ssa.Add, l.element(l.objectAddress(ref), start, t.shift), layout.ArrayElems)
}
