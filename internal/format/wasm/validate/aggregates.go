package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

func (c *checker) structInstr(in *wasm.Instr) {
	fields := c.defType(in.X, wasm.StructKind).Fields
	switch in.Op {
	case wasm.OpStructNew:
		c.popFields(len(fields), func(i int) wasm.FieldType { return fields[i] })
		c.pushNew(in.X)
	case wasm.OpStructNewDefault:
		c.checkDefaultable(in.X)
		c.pushNew(in.X)
	case wasm.OpStructSet:
		c.checkIndex("field", in.Y, len(fields))
		if !fields[in.Y].Mutable {
			c.fail("immutable field %d of type %d: struct.set requires a mutable one", in.Y, in.X)
		}
		c.pop(refTo(in.X, true), fields[in.Y].Type.Unpacked())
	default:
		c.checkIndex("field", in.Y, len(fields))
		c.pop1(refTo(in.X, true))
		c.pushField(fields[in.Y].Type, in.Op != wasm.OpStructGet)
	}
}

// popFields pops the values of n fields. Unreachable code pays only for those
// that are on the stack.
func (c *checker) popFields(n int, field func(int) wasm.FieldType) {
	first := 0
	if c.innermost().unreachable {
		first = max(0, n-(len(c.stack)-c.floor))
	}
	c.buffer = c.buffer[:0]
	for i := first; i < n; i++ {
		c.buffer = append(c.buffer, field(i).Type.Unpacked())
	}
	c.pop(c.buffer...)
}

func (c *checker) pushNew(typeIndex uint32) {
	c.used.types[typeIndex] = true
	c.push(refTo(typeIndex, false))
}

func (c *checker) pushField(t wasm.ValType, extends bool) {
	switch packed := t != t.Unpacked(); {
	case packed && !extends:
		c.fail("type mismatch: %s requires an unpacked field but found %s", c.in.Op, t)
	case extends && !packed:
		c.fail("type mismatch: %s requires a packed field but found %s", c.in.Op, t)
	}
	c.push(t.Unpacked())
}

func (c *checker) checkDefaultable(typeIndex uint32) {
	if !c.defaultable[typeIndex] {
		c.fail("type mismatch: %s requires fields with default values but type %d has a non-null reference", c.in.Op, typeIndex)
	}
}

func (c *checker) arrayElem(typeIndex uint32) wasm.FieldType {
	return c.defType(typeIndex, wasm.ArrayKind).Fields[0]
}

// checkSegment checks that the segment which in names can fill an array of elem.
func (c *checker) checkSegment(in *wasm.Instr, elem wasm.ValType) {
	if in.Op.Info().Immediates == wasm.ImmTypeElem {
		c.checkMatch("the segment's type", c.elemType(in.Y), elem)
		return
	}
	if elem.IsRef() {
		c.fail("array type is not numeric or vector: %s found elements of %s", in.Op, elem)
	}
	c.checkData(in.Y)
}

func (c *checker) newArray(in *wasm.Instr) {
	switch elem := c.arrayElem(in.X); in.Op {
	case wasm.OpArrayNew:
		c.pop(elem.Type.Unpacked(), wasm.I32)
	case wasm.OpArrayNewDefault:
		c.checkDefaultable(in.X)
		c.pop1(wasm.I32)
	case wasm.OpArrayNewFixed:
		c.checkLimit("operands of array.new_fixed", uint64(in.Y), MaxFixedArray)
		c.popFields(int(in.Y), func(int) wasm.FieldType { return elem })
	case wasm.OpArrayNewData, wasm.OpArrayNewElem:
		c.checkSegment(in, elem.Type)
		c.pop(wasm.I32, wasm.I32)
	}
	c.pushNew(in.X)
}

func (c *checker) readArray(in *wasm.Instr) {
	elem := c.arrayElem(in.X)
	c.pop(refTo(in.X, true), wasm.I32)
	c.pushField(elem.Type, in.Op != wasm.OpArrayGet)
}

func (c *checker) writeArray(in *wasm.Instr) {
	array, elem := refTo(in.X, true), c.arrayElem(in.X)
	if !elem.Mutable {
		c.fail("immutable array type %d: %s requires a mutable one", in.X, in.Op)
	}
	switch in.Op {
	case wasm.OpArraySet:
		c.pop(array, wasm.I32, elem.Type.Unpacked())
	case wasm.OpArrayFill:
		c.pop(array, wasm.I32, elem.Type.Unpacked(), wasm.I32)
	case wasm.OpArrayCopy:
		if source := c.arrayElem(in.Y); !c.matches(source.Type, elem.Type) {
			c.fail("array types do not match: expected elements of %s but found %s", elem.Type, source.Type)
		}
		c.pop(array, wasm.I32, refTo(in.Y, true), wasm.I32, wasm.I32)
	case wasm.OpArrayInitData, wasm.OpArrayInitElem:
		c.checkSegment(in, elem.Type)
		c.pop(array, wasm.I32, wasm.I32, wasm.I32)
	}
}
