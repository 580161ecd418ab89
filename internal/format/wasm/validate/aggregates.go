package validate

import "github.com/tamarack/tamarack/internal/format/wasm"

func (c *exprChecker) structInstr(in *wasm.Instr) {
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
		c.popOne(refTo(in.X, true))
		c.pushField(fields[in.Y].Type, in.Op != wasm.OpStructGet)
	}
}

// popFields pops the values of n fields. In unreachable code it skips those that are not on the
// stack, so that a short instruction cannot cost time for thousands of fields.
func (c *exprChecker) popFields(n int, field func(int) wasm.FieldType) {
	first := 0
	if c.innermost().unreachable {
		first = max(0, n-(len(c.stack)-c.floor))
	}
	c.scratch = c.scratch[:0]
	for i := first; i < n; i++ {
		c.scratch = append(c.scratch, field(i).Type.Unpacked())
	}
	c.pop(c.scratch...)
}

// pushNew pushes a reference to a new object, and notes that the runtime will need its type.
func (c *exprChecker) pushNew(typeIndex uint32) {
	c.used.types[typeIndex] = true
	c.push(refTo(typeIndex, false))
}

// pushField pushes the value of a field of type t. An instruction that extends the value, by its
// sign or with zeros, is required for a packed field and forbidden for any other.
func (c *exprChecker) pushField(t wasm.ValType, extends bool) {
	packed := t != t.Unpacked()
	switch {
	case packed && !extends:
		c.fail("type mismatch: %s requires an unpacked field but found %s", c.in.Op, t)
	case extends && !packed:
		c.fail("type mismatch: %s requires a packed field but found %s", c.in.Op, t)
	}
	c.push(t.Unpacked())
}

func (c *exprChecker) checkDefaultable(typeIndex uint32) {
	if !c.defaultable[typeIndex] {
		c.fail("type mismatch: %s requires fields with default values but type %d has a non-null reference", c.in.Op, typeIndex)
	}
}

func (c *exprChecker) arrayElem(typeIndex uint32) wasm.FieldType {
	return c.defType(typeIndex, wasm.ArrayKind).Fields[0]
}

// checkSegment checks that the segment which in names can fill an array of elem.
func (c *exprChecker) checkSegment(in *wasm.Instr, elem wasm.ValType) {
	if in.Op.Info().Immediates == wasm.ImmTypeElem {
		c.checkMatch("the segment's type", c.elemType(in.Y), elem)
		return
	}
	if elem.IsRef() {
		c.fail("array type is not numeric or vector: %s found elements of %s", in.Op, elem)
	}
	c.checkData(in.Y)
}

func (c *exprChecker) newArray(in *wasm.Instr) {
	elem := c.arrayElem(in.X)
	switch in.Op {
	case wasm.OpArrayNew:
		c.pop(elem.Type.Unpacked(), wasm.I32)
	case wasm.OpArrayNewDefault:
		c.checkDefaultable(in.X)
		c.popOne(wasm.I32)
	case wasm.OpArrayNewFixed:
		c.checkLimit("operands of array.new_fixed", uint64(in.Y), MaxFixedArray)
		c.popFields(int(in.Y), func(int) wasm.FieldType { return elem })
	case wasm.OpArrayNewData, wasm.OpArrayNewElem:
		c.checkSegment(in, elem.Type)
		c.pop(wasm.I32, wasm.I32)
	}
	c.pushNew(in.X)
}

func (c *exprChecker) readArray(in *wasm.Instr) {
	elem := c.arrayElem(in.X)
	c.pop(refTo(in.X, true), wasm.I32)
	c.pushField(elem.Type, in.Op != wasm.OpArrayGet)
}

func (c *exprChecker) writeArray(in *wasm.Instr) {
	array := refTo(in.X, true)
	elem := c.arrayElem(in.X)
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
