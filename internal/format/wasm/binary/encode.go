package binary

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// Encode returns m in the binary format. It copies expressions as they are,
// gives all else its shortest encoding, and leaves out empty sections.
func Encode(m *wasm.Module) []byte {
	b := appendCustoms([]byte(magic+version), m, wasm.SectionCustom)
	var content []byte
	for _, id := range wasm.SectionOrder {
		content = appendContent(content[:0], m, id)
		if len(content) > 0 {
			b = append(b, id)
			b = appendBytes(b, content)
		}
		b = appendCustoms(b, m, id)
	}
	return b
}

// appendCustoms appends the custom sections that follow the section with the
// given id. Those that name no section go last.
func appendCustoms(b []byte, m *wasm.Module, id uint8) []byte {
	for _, custom := range m.Customs {
		after := custom.After
		if after >= wasm.NumSections {
			after = wasm.SectionData
		}
		if after != id {
			continue
		}
		name := appendBytes(nil, custom.Name)
		b = append(b, wasm.SectionCustom)
		b = AppendU32(b, uint32(len(name)+len(custom.Bytes)))
		b = append(b, name...)
		b = append(b, custom.Bytes...)
	}
	return b
}

// appendContent appends the content of the section with the given id, or nothing if m needs none.
func appendContent(b []byte, m *wasm.Module, id uint8) []byte {
	switch id {
	case wasm.SectionType:
		var groups [][]wasm.DefType
		for _, types := range m.Groups() {
			groups = append(groups, types)
		}
		return appendEntries(b, groups, appendRecGroup)
	case wasm.SectionImport:
		return appendEntries(b, m.Imports, appendImport)
	case wasm.SectionFunc:
		return appendEntries(b, m.Funcs, func(b []byte, f wasm.Func) []byte { return AppendU32(b, f.Type) })
	case wasm.SectionTable:
		return appendEntries(b, m.Tables, appendTable)
	case wasm.SectionMemory:
		return appendEntries(b, m.Memories, appendMemoryType)
	case wasm.SectionTag:
		return appendEntries(b, m.Tags, appendTagType)
	case wasm.SectionGlobal:
		return appendEntries(b, m.Globals, appendGlobal)
	case wasm.SectionExport:
		return appendEntries(b, m.Exports, appendExport)
	case wasm.SectionStart:
		if m.HasStart {
			return AppendU32(b, m.Start)
		}
	case wasm.SectionElem:
		return appendEntries(b, m.Elems, appendElem)
	case wasm.SectionDataCount:
		if m.HasDataCount {
			return AppendU32(b, uint32(len(m.Datas)))
		}
	case wasm.SectionCode:
		return appendEntries(b, m.Funcs, appendBody)
	case wasm.SectionData:
		return appendEntries(b, m.Datas, appendData)
	}
	return b
}

func appendEntries[T any](b []byte, entries []T, entry func([]byte, T) []byte) []byte {
	if len(entries) == 0 {
		return b
	}
	return appendVector(b, entries, entry)
}

func appendImport(b []byte, entry wasm.Import) []byte {
	b = appendBytes(b, entry.Module)
	b = appendBytes(b, entry.Name)
	b = append(b, byte(entry.Kind))
	switch entry.Kind {
	case wasm.ExternTable:
		return appendTableType(b, entry.Table)
	case wasm.ExternMemory:
		return appendMemoryType(b, entry.Memory)
	case wasm.ExternGlobal:
		return appendGlobalType(b, entry.Global)
	case wasm.ExternTag:
		return appendTagType(b, entry.Type)
	}
	return AppendU32(b, entry.Type)
}

func appendExport(b []byte, entry wasm.Export) []byte {
	b = appendBytes(b, entry.Name)
	b = append(b, byte(entry.Kind))
	return AppendU32(b, entry.Index)
}

func appendExpr(b []byte, e wasm.Expr) []byte { return append(b, e.Code...) }

func appendTable(b []byte, table wasm.Table) []byte {
	if len(table.Init.Code) > 0 {
		b = append(b, codeTableInit, 0)
	}
	b = appendTableType(b, table.Type)
	return appendExpr(b, table.Init)
}

func appendGlobal(b []byte, global wasm.Global) []byte {
	b = appendGlobalType(b, global.Type)
	return appendExpr(b, global.Init)
}

// appendSegmentHead appends the start that element and data segments have in common. It adds the
// flags that follow from the mode.
func appendSegmentHead(b []byte, flags byte, mode wasm.SegmentMode, index uint32, offset wasm.Expr) []byte {
	if mode != wasm.Active {
		return append(b, flags|segmentInactive|flagIf(mode == wasm.Declarative, segmentExplicit))
	}
	b = append(b, flags)
	if flags&segmentExplicit != 0 {
		b = AppendU32(b, index)
	}
	return appendExpr(b, offset)
}

func appendElem(b []byte, elem wasm.Elem) []byte {
	// A list of function indices always has the type FuncListType. Any other needs expressions.
	asExprs := len(elem.Exprs) > 0 || elem.Type != wasm.FuncListType
	// The short form of an active segment implies table 0, and funcref for expressions.
	typeIsImplied := !asExprs || elem.Type == wasm.FuncRef
	isShort := elem.Mode == wasm.Active && elem.Table == 0 && typeIsImplied
	statesTable := elem.Mode == wasm.Active && !isShort

	flags := flagIf(asExprs, segmentExprs) | flagIf(statesTable, segmentExplicit)
	b = appendSegmentHead(b, flags, elem.Mode, elem.Table, elem.Offset)
	if !asExprs {
		if !isShort {
			b = append(b, 0) // the only element kind: functions
		}
		return appendVector(b, elem.Funcs, AppendU32)
	}
	if !isShort {
		b = appendValType(b, elem.Type)
	}
	if len(elem.Funcs) > 0 {
		return appendVector(b, elem.Funcs, appendRefFuncExpr)
	}
	return appendVector(b, elem.Exprs, appendExpr)
}

func appendRefFuncExpr(b []byte, function uint32) []byte {
	b = append(b, byte(wasm.OpRefFunc))
	b = AppendU32(b, function)
	return append(b, byte(wasm.OpEnd))
}

func appendData(b []byte, data wasm.Data) []byte {
	explicit := data.Mode == wasm.Active && data.Memory != 0
	b = appendSegmentHead(b, flagIf(explicit, segmentExplicit), data.Mode, data.Memory, data.Offset)
	return appendBytes(b, data.Bytes)
}

// appendBody appends a function's size, locals and code. The size is known only once the locals
// are encoded, so it is inserted before them.
func appendBody(b []byte, f wasm.Func) []byte {
	start := len(b)
	b = AppendLocals(b, f.Locals)
	size := len(b) - start + len(f.Body.Code)
	var buffer [5]byte // the longest encoding of 32 bits
	b = slices.Insert(b, start, AppendU32(buffer[:0], uint32(size))...)
	return appendExpr(b, f.Body)
}

// AppendLocals appends the declarations that precede a function's instructions.
func AppendLocals(b []byte, locals []wasm.Locals) []byte {
	return appendVector(b, locals, func(b []byte, run wasm.Locals) []byte {
		b = AppendU32(b, run.Count)
		return appendValType(b, run.Type)
	})
}
