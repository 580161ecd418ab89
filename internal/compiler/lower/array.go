package lower

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An arrayType is the layout of an array's elements.
type arrayType struct {
	field        // the first element
	shift uint64 // the logarithm of an element's size
}

func (l *Lowerer) arrayType(index uint32) arrayType {
	element := l.module.Types[index].Fields[0]
	return arrayType{
		field: field{element, layout.ArrayElems},
		shift: uint64(bits.TrailingZeros32(layout.FieldSize(element.Type))),
	}
}

// array lowers the array instructions. Those that read a segment are left to Go.
func (l *Lowerer) array(v ssa.Value, inst ssa.Inst) ssa.Value {
	args := l.Args(v)
	if inst.Op == ssa.ArrayLen {
		return l.arrayLength(args[0])
	}
	t := l.arrayType(inst.Index())
	switch inst.Op {
	case ssa.ArrayNewDefault:
		ref, _ := l.newArray(inst.Index(), args[0])
		return ref
	case ssa.ArrayNew:
		value, length := args[0], args[1]
		ref, address := l.newArray(inst.Index(), length)
		if !l.isZero(value) {
			first := l.BinaryConst(ssa.Add, address, layout.ArrayElems)
			l.fillArray(t, first, value, length)
		}
		return ref
	case ssa.ArrayNewFixed:
		length := l.Const(ssa.I32, uint64(len(args)))
		ref, address := l.newArray(inst.Index(), length)
		element := t.field
		for _, value := range args {
			l.initField(element, address, value)
			element.offset += 1 << t.shift
		}
		return ref
	case ssa.ArrayGet, ssa.ArrayGetS, ssa.ArrayGetU:
		array, index := args[0], args[1]
		return l.loadField(t.field, l.arrayElement(t, array, index), inst.Op == ssa.ArrayGetS)
	case ssa.ArraySet:
		array, index, value := args[0], args[1], args[2]
		l.storeField(t.field, l.arrayElement(t, array, index), value)
	case ssa.ArrayFill:
		array, start, value, count := args[0], args[1], args[2], args[3]
		l.fillArray(t, l.arrayRange(t, array, start, count), value, count)
	case ssa.ArrayCopy:
		destination, destinationStart, source, sourceStart, count := args[0], args[1], args[2], args[3], args[4]
		l.checkNotNull(source, trap.NullArray) // this trap comes before any for bounds
		to := l.arrayRange(t, destination, destinationStart, count)
		from := l.arrayRange(t, source, sourceStart, count)
		l.callHelper(machcode.HelperMove, to, from, l.arrayBytes(t, count))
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
	size := l.arrayBytes(t, count)
	pattern := l.splat(l.typeOf(t.Type), x)
	l.callHelper(machcode.HelperFill, first, size, pattern)
}

// arrayLength also checks that the array is not null.
func (l *Lowerer) arrayLength(ref ssa.Value) ssa.Value {
	l.checkNotNull(ref, trap.NullArray)
	return l.Load(ssa.I32, ssa.SpaceFrozen, l.objectAddress(ref), layout.ArrayLength)
}

// arrayElement checks an index, and returns the element's address less t's offset.
func (l *Lowerer) arrayElement(t arrayType, ref, index ssa.Value) ssa.Value {
	index = l.bound(index, l.arrayLength(ref), trap.ArrayOutOfBounds)
	return l.element(l.objectAddress(ref), index, t.shift)
}

// arrayRange checks count elements from start on, and returns the address of the first.
func (l *Lowerer) arrayRange(t arrayType, ref, start, count ssa.Value) ssa.Value {
	l.checkRange(start, count, l.wide(l.arrayLength(ref)), trap.ArrayOutOfBounds)
	address := l.element(l.objectAddress(ref), start, t.shift)
	return l.BinaryConst(ssa.Add, address, layout.ArrayElems)
}
