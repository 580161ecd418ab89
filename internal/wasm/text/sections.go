package text

import (
	"slices"

	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/binary"
)

// A section is one that a custom section can be placed next to.
type section struct {
	id      uint8
	keyword string
}

// sections are in the order of the binary format. The first stands for the header.
var sections = []section{
	{wasm.SectionCustom, "first"},
	{wasm.SectionType, "type"},
	{wasm.SectionImport, "import"},
	{wasm.SectionFunc, "func"},
	{wasm.SectionTable, "table"},
	{wasm.SectionMemory, "memory"},
	{wasm.SectionTag, "tag"},
	{wasm.SectionGlobal, "global"},
	{wasm.SectionExport, "export"},
	{wasm.SectionStart, "start"},
	{wasm.SectionElem, "elem"},
	{wasm.SectionDataCount, "datacount"},
	{wasm.SectionCode, "code"},
	{wasm.SectionData, "data"},
}

var lastSection = len(sections) - 1

// sectionRank returns the index in sections of an id. An unknown one is last.
func sectionRank(id uint8) int {
	if rank := slices.IndexFunc(sections, func(s section) bool { return s.id == id }); rank >= 0 {
		return rank
	}
	return lastSection
}

// flatNames returns the fields of n that name a module's index spaces, by space.
func flatNames(n *binary.Names) [localSpace]*map[uint32]string {
	return [...]*map[uint32]string{
		funcSpace: &n.Funcs, tableSpace: &n.Tables, memorySpace: &n.Memories, globalSpace: &n.Globals,
		tagSpace: &n.Tags, typeSpace: &n.Types, elemSpace: &n.Elems, dataSpace: &n.Datas,
	}
}
