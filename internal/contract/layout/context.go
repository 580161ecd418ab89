// Package layout fixes the memory that compiled code and the runtime share: an
// instance's context, function records, type descriptors and heap objects.
//
// All of it is in the host's byte order, apart from the contents of linear
// memories and of heap objects, which are little-endian.
package layout

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// The fields that every context starts with, as byte offsets. Each takes eight
// bytes. The store rewrites the last three in all of its instances whenever the
// arrays that they point to move, which only happens inside a call to Go.
const (
	MemoryBase  = 8 * iota // the address of memory 0, or zero
	InstanceID             // the instance's index in its store
	HostEntry              // the code through which guests call Go
	FuelHolder             // the address of the store's pointer to its fuel
	Fuel                   // the store's fuel, an int64, while that pointer leads here
	FuelAddress            // of the field before
	FuncRecords            // the address of the store's FuncRecords
	Descriptors            // the address of the store's type descriptors
	HeapBase               // the address of the store's heap
	contextHeader
)

// A context has these two addresses for each memory. Only for unguarded code can the first
// change, along with MemoryBase, and only inside a call to Go.
const (
	MemoryData   = 0
	MemoryLength = 8 // of a uint64 that holds the size in bytes
	memorySize   = 16
)

// MemoryGuard is how many bytes that fault follow every linear memory, at least.
const MemoryGuard = 64 << 10

// A TableHeader locates a table's elements, which are 32-bit references. It
// never moves. Elems is readable even if the table is empty.
type TableHeader struct {
	Elems, Length uint64
}

// The offsets of a TableHeader's fields.
const (
	TableElems  = 0
	TableLength = 8
)

// GlobalSize is the size of a global's cell. A value of up to 64 bits is a
// zero-extended uint64 at its start.
const GlobalSize = 16

// A FuncRecord is what calling a function takes. A function reference is the
// byte offset of one in the store's array of them. The first stands for null,
// and is all zeros.
type FuncRecord struct {
	Code    uint64
	Context uint64 // for a host function, that of the instance that imported it
	Memory  uint64 // that context's MemoryBase
	Type    TypeID
	Self    uint32 // the reference to this record
}

// The size of a FuncRecord and the offsets of its fields.
const (
	RecordSize    = 32
	RecordCode    = 0
	RecordContext = 8
	RecordMemory  = 16
	RecordType    = 24
	RecordSelf    = 28
)

// counts says how much a module's context holds.
type counts struct {
	Memories, Tables, Globals, Tags uint32 // with imports
	ImportedFuncs                   uint32
	RefFuncs, RuntimeTypes          []uint32 // sorted; see validate.Usage
}

// A Context gives the byte offsets in the contexts of one module's instances.
type Context struct {
	counts                                          counts
	memories                                        uint32
	globals, tables, imports, refFuncs, types, tags uint32
	Size                                            uint32 // a multiple of eight
	Unguarded                                       bool   // see WithoutGuard
}

// ContextOf lays out the contexts of m's instances. Globals come early, for short displacements.
func ContextOf(m *validate.Module) *Context {
	return newContext(counts{
		Memories:      uint32(len(m.MemoryTypes)),
		Tables:        uint32(len(m.TableTypes)),
		Globals:       uint32(len(m.GlobalTypes)),
		Tags:          uint32(len(m.TagTypes)),
		ImportedFuncs: m.Imported[wasm.ExternFunc],
		RefFuncs:      m.RefFuncs,
		RuntimeTypes:  m.RuntimeTypes,
	}, contextHeader)
}

func newContext(counts counts, header uint32) *Context {
	c := &Context{counts: counts, memories: header}
	c.globals = c.memories + memorySize*counts.Memories
	c.tables = c.globals + GlobalSize*counts.Globals
	c.imports = c.tables + 8*counts.Tables
	c.refFuncs = c.imports + 4*counts.ImportedFuncs
	c.types = c.refFuncs + 4*uint32(len(counts.RefFuncs))
	c.tags = c.types + 4*uint32(len(counts.RuntimeTypes))
	c.Size = (c.tags + 4*counts.Tags + 7) &^ 7
	return c
}

// Memory locates the MemoryData and MemoryLength of memory i.
func (c *Context) Memory(i uint32) uint32 { return c.memories + memorySize*i }

// Global locates the cell of a defined global, or the address of the cell of
// an imported one.
func (c *Context) Global(i uint32) uint32 { return c.globals + GlobalSize*i }

// Table locates the address of table i's TableHeader.
func (c *Context) Table(i uint32) uint32 { return c.tables + 8*i }

// Import locates the reference to imported function i.
func (c *Context) Import(i uint32) uint32 { return c.imports + 4*i }

// RefFunc locates the reference to a function that is among RefFuncs.
func (c *Context) RefFunc(function uint32) uint32 {
	i, _ := slices.BinarySearch(c.counts.RefFuncs, function)
	return c.refFuncs + 4*uint32(i)
}

// Type locates the TypeID of a type that is among RuntimeTypes.
func (c *Context) Type(index uint32) uint32 {
	i, _ := slices.BinarySearch(c.counts.RuntimeTypes, index)
	return c.types + 4*uint32(i)
}

// Tag locates the TypeID of the exceptions that tag i makes.
func (c *Context) Tag(i uint32) uint32 { return c.tags + 4*i }
