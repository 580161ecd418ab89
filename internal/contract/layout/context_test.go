package layout

import (
	"reflect"
	"testing"
	"testing/quick"
)

func TestFieldsOfAContextAreAlignedAndApart(t *testing.T) {
	fits := func(memories, tables, globals, tags, imports uint8, checked bool) bool {
		n := counts{
			Memories: uint32(memories), Tables: uint32(tables), Globals: uint32(globals), Tags: uint32(tags),
			ImportedFuncs: uint32(imports), RefFuncs: []uint32{3, 9, 400}, RuntimeTypes: []uint32{0, 7},
		}
		c := newContext(n, contextHeader)
		if checked {
			c = c.WithChecks()
		}
		taken := make([]bool, c.Size)
		ok := c.Size%8 == 0
		claim := func(offset, size uint32) {
			ok = ok && offset%min(size, 8) == 0
			for i := offset; i < offset+size; i++ {
				ok = ok && !taken[i]
				taken[i] = true
			}
		}
		claimEach := func(count, size uint32, offsetOf func(uint32) uint32) {
			for i := range count {
				claim(offsetOf(i), size)
			}
		}
		claim(0, contextHeader)
		claimEach(n.Memories, memorySize, c.Memory)
		claimEach(n.Globals, GlobalSize, c.Global)
		claimEach(n.Tables, 8, c.Table)
		claimEach(n.ImportedFuncs, 4, c.Import)
		claimEach(n.Tags, 4, c.Tag)
		for _, function := range n.RefFuncs {
			claim(c.RefFunc(function), 4)
		}
		for _, index := range n.RuntimeTypes {
			claim(c.Type(index), 4)
		}
		return ok
	}
	if err := quick.Check(fits, nil); err != nil {
		t.Error(err)
	}
}

// Compiled code uses the constants, and the runtime uses the structs.
func TestOffsetsAgreeWithTheStructs(t *testing.T) {
	record := reflect.TypeFor[FuncRecord]()
	offsets := map[reflect.Type]map[string]uintptr{
		record: {
			"Code": RecordCode, "Context": RecordContext, "Memory": RecordMemory, "Type": RecordType, "Self": RecordSelf,
		},
		reflect.TypeFor[TableHeader](): {"Elems": TableElems, "Length": TableLength},
	}
	for structure, want := range offsets {
		for field := range structure.Fields() {
			if field.Offset != want[field.Name] {
				t.Errorf("%v.%s is at %d, not %d", structure, field.Name, field.Offset, want[field.Name])
			}
		}
	}
	if record.Size() != RecordSize {
		t.Errorf("a record takes %d bytes, not %d", record.Size(), RecordSize)
	}
}
