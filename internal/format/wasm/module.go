package wasm

import (
	"iter"
	"slices"
)

// A Module is the content of a module's sections. Index spaces count imports
// first, so Funcs, Tables, Memories, Globals and Tags hold only definitions.
// A decoded Module shares its byte slices with the input.
type Module struct {
	Types     []DefType
	RecGroups []uint32 // the number of types in each recursion group, in order
	Imports   []Import
	Funcs     []Func
	Tables    []Table
	Memories  []MemoryType
	Tags      []uint32 // type indices
	Globals   []Global
	Exports   []Export
	Start     uint32
	HasStart  bool
	Elems     []Elem
	Datas     []Data
	// HasDataCount records a data count section, without which code may not
	// name a data segment.
	HasDataCount bool
	Customs      []Custom // the name section among them, undecoded
	// Offsets holds, by section id, where each entry starts in the module's
	// binary, if it came from one. The type section has an offset for each type, not for each group.
	Offsets [NumSections][]uint32
}

// The ids of the sections.
const (
	SectionCustom = iota
	SectionType
	SectionImport
	SectionFunc
	SectionTable
	SectionMemory
	SectionGlobal
	SectionExport
	SectionStart
	SectionElem
	SectionCode
	SectionData
	SectionDataCount
	SectionTag
	NumSections
)

// SectionOrder lists the sections in the order in which they must appear.
var SectionOrder = [...]uint8{
	SectionType, SectionImport, SectionFunc, SectionTable, SectionMemory, SectionTag, SectionGlobal,
	SectionExport, SectionStart, SectionElem, SectionDataCount, SectionCode, SectionData,
}

// SectionRank returns a section's position in SectionOrder, counted from 1. SectionCustom stands for
// the module's header here, and has rank 0. An unknown id has the rank of the last section.
func SectionRank(id uint8) int {
	if id >= NumSections {
		return len(SectionOrder)
	}
	return slices.Index(SectionOrder[:], id) + 1
}

// ImportedFuncs returns the index of the first function that m defines.
func (m *Module) ImportedFuncs() (n uint32) {
	for i := range m.Imports {
		if m.Imports[i].Kind == ExternFunc {
			n++
		}
	}
	return n
}

// FindCustom returns the index of m's first custom section of that name, or -1.
func (m *Module) FindCustom(name string) int {
	return slices.IndexFunc(m.Customs, func(c Custom) bool { return c.Name == name })
}

// Groups yields the recursion groups in order, each as the index of its first
// type and its members. A type that RecGroups does not cover stands alone.
func (m *Module) Groups() iter.Seq2[int, []DefType] {
	return func(yield func(int, []DefType) bool) {
		for i, first := 0, 0; i < len(m.RecGroups) || first < len(m.Types); i++ {
			size := 1
			if i < len(m.RecGroups) {
				size = int(min(uint64(m.RecGroups[i]), uint64(len(m.Types)-first)))
			}
			if !yield(first, m.Types[first:first+size]) {
				return
			}
			first += size
		}
	}
}

// An Expr is a sequence of instructions in the binary format, with its final
// end. Offset is where it starts in the module's binary, if it came from one.
type Expr struct {
	Code   []byte
	Offset uint32
}

// A Func is a function defined in a module.
type Func struct {
	Type   uint32
	Locals []Locals
	Body   Expr
	Offset uint32 // of the local declarations, from which branch hints count
}

// NumLocals returns how many locals f declares, besides its parameters.
func (f *Func) NumLocals() (n uint64) {
	for _, run := range f.Locals {
		n += uint64(run.Count)
	}
	return n
}

// Locals declares Count locals of one type.
type Locals struct {
	Count uint32
	Type  ValType
}

// An Import is one import. Kind says which of the descriptions applies.
type Import struct {
	Module, Name string
	Kind         ExternKind
	Type         uint32 // the type index of a function or a tag
	Table        TableType
	Memory       MemoryType
	Global       GlobalType
}

// An Export gives a name to an entry of an index space.
type Export struct {
	Name  string
	Kind  ExternKind
	Index uint32
}

// A Table is a table defined in a module. Without Init it is filled with null.
type Table struct {
	Type TableType
	Init Expr
}

// A Global is a global defined in a module.
type Global struct {
	Type GlobalType
	Init Expr
}

// A SegmentMode says when an element or data segment is used.
type SegmentMode uint8

// The modes of a segment. Only an element segment can be declarative.
const (
	Active SegmentMode = iota
	Passive
	Declarative
)

// An Elem is an element segment. Its items are in Funcs or in Exprs, not both.
type Elem struct {
	Mode   SegmentMode
	Table  uint32
	Offset Expr
	Type   ValType
	Funcs  []uint32
	Exprs  []Expr
}

// FuncListType is the type of an element segment that lists functions by index.
var FuncListType = Ref(HeapFunc, false)

// A Data is a data segment.
type Data struct {
	Mode   SegmentMode
	Memory uint32
	Offset Expr
	Bytes  []byte
}

// A Custom is a custom section.
type Custom struct {
	Name  string
	Bytes []byte
	After uint8 // the id of the section that it follows; 0 puts it first
}
