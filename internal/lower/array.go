package lower

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/trap"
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

func (l *Lowerer) array(v ir.Value, inst ir.Inst) ir.Value {
	args := l.Args(v)
	if inst.Op == ir.ArrayLen {
		return l.arrayLength(args[0])
	}
	switch t := l.arrayType(inst.Index()); inst.Op {
	case ir.ArrayNewDefault:
		ref, _ := l.newArray(inst.Index(), args[0])
		return ref
	case ir.ArrayNew:
		ref, address := l.newArray(inst.Index(), args[1])
		if !l.isZero(args[0]) {
			l.fillArray(t, l.BinaryConst(ir.Add, address, layout.ArrayElems), args[0], args[1])
		}
		return ref
	case ir.ArrayNewFixed:
		ref, address := l.newArray(inst.Index(), l.Const(ir.I32, uint64(len(args))))
		for _, x := range args {
			l.initField(t.field, address, x)
			t.offset += 1 << t.shift
		}
		return ref
	case ir.ArrayGet, ir.ArrayGetS, ir.ArrayGetU:
		return l.loadField(t.field, l.arrayElement(t, args[0], args[1]), inst.Op == ir.ArrayGetS)
	case ir.ArraySet:
		l.storeField(t.field, l.arrayElement(t, args[0], args[1]), args[2])
	case ir.ArrayFill:
		l.fillArray(t, l.arrayRange(t, args[0], args[1], args[3]), args[2], args[3])
	case ir.ArrayCopy:
		l.checkNotNull(args[2], trap.NullArray)
		to, from := l.arrayRange(t, args[0], args[1], args[4]), l.arrayRange(t, args[2], args[3], args[4])
		l.helper(object.HelperMove, to, from, l.arrayBytes(t, args[4]))
	default:
		return l.perform(inst, args...)
	}
	return ir.None
}

func (l *Lowerer) arrayBytes(t arrayType, count ir.Value) ir.Value {
	return l.BinaryConst(ir.Shl, l.wide(count), t.shift)
}

func (l *Lowerer) newArray(typeIndex uint32, length ir.Value) (ref, address ir.Value) {
	t := l.arrayType(typeIndex)
	var size ir.Value
	if n, ok := l.Scalar(length); ok {
		size = l.Const(ir.I64, layout.ObjectSize(layout.ArrayElems+n<<t.shift))
	} else {
		padded := l.BinaryConst(ir.Add, l.arrayBytes(t, length), layout.ArrayElems+layout.ObjectAlign-1)
		size = l.BinaryConst(ir.And, padded, ^uint64(layout.ObjectAlign-1))
	}
	ref, address = l.allocate(size, l.module.layout.Type(typeIndex))
	l.Store(ir.I32, ir.SpaceHeap, address, layout.ArrayLength, length)
	return ref, address
}

func (l *Lowerer) fillArray(t arrayType, first, x, count ir.Value) {
	l.helper(object.HelperFill, first, l.arrayBytes(t, count), l.splat(l.typeOf(t.Type), x))
}

func (l *Lowerer) arrayLength(ref ir.Value) ir.Value {
	l.checkNotNull(ref, trap.NullArray)
	return l.Load(ir.I32, ir.SpaceFrozen, l.objectAddress(ref), layout.ArrayLength)
}

// arrayElement returns the address to which t's offset is added for an element.
func (l *Lowerer) arrayElement(t arrayType, ref, index ir.Value) ir.Value {
	index = l.bound(index, l.arrayLength(ref), trap.ArrayOutOfBounds)
	return l.element(l.objectAddress(ref), index, t.shift)
}

// arrayRange returns the address of the first of count elements from start on.
func (l *Lowerer) arrayRange(t arrayType, ref, start, count ir.Value) ir.Value {
	l.checkRange(start, count, l.wide(l.arrayLength(ref)), trap.ArrayOutOfBounds)
	return l.BinaryConst(ir.Add, l.element(l.objectAddress(ref), start, t.shift), layout.ArrayElems)
}
