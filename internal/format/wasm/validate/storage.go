package validate

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// addressType returns the index type of a memory.
func (s *itemChecker) addressType(memory uint32) wasm.ValType {
	s.checkIndex("memory", memory, len(s.MemoryTypes))
	return s.MemoryTypes[memory].IndexType()
}

func (s *itemChecker) table(index uint32) *wasm.TableType {
	s.checkIndex("table", index, len(s.TableTypes))
	return &s.TableTypes[index]
}

func (c *exprChecker) elemType(segment uint32) wasm.ValType {
	c.checkIndex("elem segment", segment, len(c.Elems))
	return c.Elems[segment].Type
}

func (c *exprChecker) checkData(segment uint32) {
	c.checkIndex("data segment", segment, len(c.Datas))
	if !c.HasDataCount {
		c.malformed("data count section required by %s", c.in.Op)
	}
}

// narrower returns the type of the length in a copy between two memories or two tables with the
// index types a and b. It is i64 only if both are.
func narrower(a, b wasm.ValType) wasm.ValType {
	if a == b {
		return a
	}
	return wasm.I32
}

// memoryAccess checks a load, a store or an atomic operation.
func (c *exprChecker) memoryAccess(in *wasm.Instr, info *wasm.OpInfo) {
	address := c.addressType(in.X)
	align := uint64(1) << (in.Align & 63) // the mask only spares the shift a range check
	if align != uint64(info.Width) {
		if align > uint64(info.Width) {
			c.fail("alignment must not be larger than natural: %s has %d, expected at most %d", in.Op, align, info.Width)
		}
		if info.Effects&wasm.Atomic != 0 {
			c.fail("atomic alignment must be natural: %s has %d, expected %d", in.Op, align, info.Width)
		}
	}
	if info.Needs != 0 {
		c.checkExtension(in, info)
	}
	params := info.Params
	if address == wasm.I64 {
		// The instruction table lists every address as an i32.
		c.scratch = append(c.scratch[:0], address)
		c.scratch = append(c.scratch, params[1:]...)
		params = c.scratch
	} else if in.Value > math.MaxUint32 {
		c.fail("offset out of range: %d, expected less than 2^32 in a 32-bit memory", in.Value)
	}
	c.apply(params, info.Results)
}

func (c *exprChecker) memoryInstr(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpMemorySize:
		c.push(c.addressType(in.X))
	case wasm.OpMemoryGrow:
		address := c.addressType(in.X)
		c.popOne(address)
		c.push(address)
	case wasm.OpMemoryFill:
		address := c.addressType(in.X)
		c.pop(address, wasm.I32, address)
	case wasm.OpMemoryCopy:
		to := c.addressType(in.X)
		from := c.addressType(in.Y)
		c.pop(to, from, narrower(to, from))
	case wasm.OpMemoryInit:
		address := c.addressType(in.Y)
		c.checkData(in.X)
		c.pop(address, wasm.I32, wasm.I32)
	case wasm.OpDataDrop:
		c.checkData(in.X)
	}
}

// accessTable returns a table's index type and element type, and notes the access.
func (c *exprChecker) accessTable(table uint32) (index, elem wasm.ValType) {
	t := c.table(table)
	c.used.tables[table] = true
	return t.IndexType(), t.Elem
}

func (c *exprChecker) tableInstr(in *wasm.Instr) {
	switch in.Op {
	case wasm.OpElemDrop:
		c.elemType(in.X)
		return
	case wasm.OpTableInit:
		index, elem := c.accessTable(in.Y)
		c.checkMatch("the segment's type", c.elemType(in.X), elem)
		c.pop(index, wasm.I32, wasm.I32)
		return
	}
	index, elem := c.accessTable(in.X)
	switch in.Op {
	case wasm.OpTableGet:
		c.popOne(index)
		c.push(elem)
	case wasm.OpTableSet:
		c.pop(index, elem)
	case wasm.OpTableSize:
		c.push(index)
	case wasm.OpTableGrow:
		c.pop(elem, index)
		c.push(index)
	case wasm.OpTableFill:
		c.pop(index, elem, index)
	case wasm.OpTableCopy:
		sourceIndex, sourceElem := c.accessTable(in.Y)
		c.checkMatch("the source's element type", sourceElem, elem)
		c.pop(index, sourceIndex, narrower(index, sourceIndex))
	}
}
