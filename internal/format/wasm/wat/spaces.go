package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A space is an index space. The first five are numbered as wasm.ExternKind.
type space uint8

const (
	funcSpace space = iota
	tableSpace
	memorySpace
	globalSpace
	tagSpace
	typeSpace
	elemSpace
	dataSpace
	localSpace
	labelSpace
	fieldSpace
	numSpaces
)

var spaceNouns = [numSpaces]string{
	"func", "table", "memory", "global", "tag", "type", "elem", "data", "local", "label", "field",
}

func (s space) String() string { return spaceNouns[s] }

// hasDefault reports whether an instruction may leave out index 0 of s.
func (s space) hasDefault() bool { return s == tableSpace || s == memorySpace }

// indexSpaces gives, for each form of immediates that consists only of indices, the spaces of an
// instruction's X and Y.
var indexSpaces = [256][]space{
	wasm.ImmLabel:        {labelSpace},
	wasm.ImmFunc:         {funcSpace},
	wasm.ImmType:         {typeSpace},
	wasm.ImmLocal:        {localSpace},
	wasm.ImmGlobal:       {globalSpace},
	wasm.ImmTable:        {tableSpace},
	wasm.ImmMemory:       {memorySpace},
	wasm.ImmTag:          {tagSpace},
	wasm.ImmData:         {dataSpace},
	wasm.ImmElem:         {elemSpace},
	wasm.ImmElemTable:    {elemSpace, tableSpace},
	wasm.ImmDataMemory:   {dataSpace, memorySpace},
	wasm.ImmTableTable:   {tableSpace, tableSpace},
	wasm.ImmMemoryMemory: {memorySpace, memorySpace},
	wasm.ImmTypeType:     {typeSpace, typeSpace},
	wasm.ImmTypeData:     {typeSpace, dataSpace},
	wasm.ImmTypeElem:     {typeSpace, elemSpace},
}

// isSegmentInit reports whether two spaces are those of table.init or memory.init. The binary format
// has the segment first. The text format has the table or the memory first, and may leave it out.
func isSegmentInit(spaces []space) bool { return !spaces[0].hasDefault() && spaces[1].hasDefault() }

// namesBySpace returns the fields of n that name a module's index spaces, by space.
func namesBySpace(n *binary.Names) [localSpace]*map[uint32]string {
	return [...]*map[uint32]string{
		funcSpace: &n.Funcs, tableSpace: &n.Tables, memorySpace: &n.Memories, globalSpace: &n.Globals,
		tagSpace: &n.Tags, typeSpace: &n.Types, elemSpace: &n.Elems, dataSpace: &n.Datas,
	}
}
