package binary

import "github.com/tamarack/tamarack/internal/format/wasm"

// abstractHeap returns the heap type whose one-byte encoding is code, if any.
func abstractHeap(code byte) (wasm.HeapType, bool) {
	h := wasm.HeapType(code) - 0x80 // the code is a negative LEB128 number
	return h, wasm.HeapExn <= h && h <= wasm.HeapNoExn
}

func (c *cursor) heapType() wasm.HeapType {
	if h, ok := abstractHeap(c.peek()); ok {
		c.pos++
		return h
	}
	return wasm.HeapType(c.signedIndex("heap type"))
}

// signedIndex reads a type index where a type's code, which is negative, could also stand.
func (c *cursor) signedIndex(what string) uint32 {
	start := c.pos
	index := c.signed(33, what)
	if index < 0 {
		c.fail(start, "malformed %s: found %#02x", what, c.data[start])
		return 0
	}
	return uint32(index)
}

// typeCode reads the byte that opens a type, which is a signed LEB128 number.
func (c *cursor) typeCode(what string) byte { return byte(c.signed(7, what)) & lebDigit }

func (c *cursor) refType(what string) wasm.ValType {
	start := c.pos
	code := c.typeCode(what)
	if code == codeRef || code == codeRefNull {
		return wasm.Ref(c.heapType(), code == codeRefNull)
	}
	h, ok := abstractHeap(code)
	if !ok {
		c.fail(start, "malformed %s: found %#02x", what, code)
	}
	return wasm.Ref(h, true)
}

func (c *cursor) valType() wasm.ValType {
	if t := wasm.ValType(c.peek()); wasm.V128 <= t && t <= wasm.I32 {
		c.pos++
		return t
	}
	return c.refType("value type")
}

func (c *cursor) blockType() wasm.BlockType {
	switch {
	case c.accept(codeEmptyBlock):
		return wasm.BlockType{}
	case c.peek()&0xc0 == 0x40: // a negative number of one byte
		return wasm.BlockType{Result: c.valType()}
	}
	return wasm.BlockType{Index: c.signedIndex("block type"), HasIndex: true}
}

func (c *cursor) mutable() bool { return c.flags(1, "mutability") != 0 }

func (c *cursor) fieldType() wasm.FieldType {
	t := wasm.ValType(c.peek())
	if t == wasm.I8 || t == wasm.I16 {
		c.pos++
	} else {
		t = c.valType()
	}
	return wasm.FieldType{Type: t, Mutable: c.mutable()}
}

func (c *cursor) typeIndex() uint32 { return c.u32("a type index") }

func (c *cursor) defType() wasm.DefType {
	t := wasm.DefType{Final: true}
	if c.accept(codeSub) {
		t.Final = false
		t.Supers = vector(c, c.typeIndex)
	} else if c.accept(codeSubFinal) {
		t.Supers = vector(c, c.typeIndex)
	}
	start := c.pos
	code := c.typeCode("a defined type")
	switch code {
	case codeFunc:
		t.Func.Params = vector(c, c.valType)
		t.Func.Results = vector(c, c.valType)
	case codeStruct:
		t.Kind = wasm.StructKind
		t.Fields = vector(c, c.fieldType)
	case codeArray:
		t.Kind = wasm.ArrayKind
		t.Fields = []wasm.FieldType{c.fieldType()}
	default:
		c.fail(start, "malformed definition type: found %#02x, expected func, struct or array", code)
	}
	return t
}

// limits reads limits whose flags may have the allowed bits, and returns the flags too.
func (c *cursor) limits(allowed byte) (wasm.Limits, byte) {
	flags := c.flags(allowed, "limits flags")
	if c.remaining() == 0 {
		c.fail(c.pos, "%s: malformed limits flags, or no minimum after them", unexpectedEnd)
	}
	l := wasm.Limits{Min: c.unsigned(64, "a minimum"), HasMax: flags&limitsMax != 0, Is64: flags&limits64 != 0}
	if l.HasMax {
		l.Max = c.unsigned(64, "a maximum")
	}
	return l, flags
}

func (c *cursor) tableType() wasm.TableType {
	elem := c.refType("reference type")
	limits, _ := c.limits(limitsMax | limits64)
	return wasm.TableType{Limits: limits, Elem: elem}
}

func (c *cursor) memoryType() wasm.MemoryType {
	limits, flags := c.limits(limitsMax | limitsShared | limits64 | limitsPageSize)
	t := wasm.MemoryType{Limits: limits, Shared: flags&limitsShared != 0, HasPageSize: flags&limitsPageSize != 0}
	if t.HasPageSize {
		start := c.pos
		t.PageSizeLog2 = c.u32("a page size")
		if t.PageSizeLog2 >= 64 {
			c.fail(start, "invalid custom page size: 2^%d does not fit in 64 bits", t.PageSizeLog2)
		}
	}
	return t
}

func (c *cursor) globalType() wasm.GlobalType {
	t := c.valType()
	return wasm.GlobalType{Type: t, Mutable: c.mutable()}
}

func (c *cursor) tagType() uint32 {
	c.flags(0, "tag attribute")
	return c.typeIndex()
}
