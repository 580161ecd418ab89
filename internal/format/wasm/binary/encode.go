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
		if content = appendContent(content[:0], m, id); len(content) > 0 {
			b = appendBytes(append(b, id), content)
		}
		b = appendCustoms(b, m, id)
	}
	return b
}

// appendCustoms appends the custom sections that follow the section with the
// given id. Those that name no section go last.
func appendCustoms(b []byte, m *wasm.Module, id uint8) []byte {
	for _, custom := range m.Customs {
		if custom.After == id || custom.After >= wasm.NumSections && id == wasm.SectionData {
			name := appendBytes(nil, custom.Name)
			b = AppendU32(append(b, wasm.SectionCustom), uint32(len(name)+len(custom.Bytes)))
			b = append(append(b, name...), custom.Bytes...)
		}
	}
	return b
}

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
	b = append(appendBytes(appendBytes(b, entry.Module), entry.Name), byte(entry.Kind))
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
	return AppendU32(append(appendBytes(b, entry.Name), byte(entry.Kind)), entry.Index)
}

func appendExpr(b []byte, e wasm.Expr) []byte { return append(b, e.Code...) }

func appendTable(b []byte, table wasm.Table) []byte {
	if len(table.Init.Code) > 0 {
		b = append(b, codeTableInit, 0)
	}
	return appendExpr(appendTableType(b, table.Type), table.Init)
}

func appendGlobal(b []byte, global wasm.Global) []byte {
	return appendExpr(appendGlobalType(b, global.Type), global.Init)
}

func appendSegmentHead(b []byte, flags byte, mode wasm.SegmentMode, index uint32, offset wasm.Expr) []byte {
	switch {
	case mode != wasm.Active:
		return append(b, flags|segmentInactive|flagIf(mode == wasm.Declarative, segmentExplicit))
	case flags&segmentExplicit != 0:
		return appendExpr(AppendU32(append(b, flags), index), offset)
	}
	return appendExpr(append(b, flags), offset)
}

func appendElem(b []byte, elem wasm.Elem) []byte {
	exprs := len(elem.Exprs) > 0 || elem.Type != wasm.FuncListType
	explicit := elem.Mode == wasm.Active && (elem.Table != 0 || exprs && elem.Type != wasm.FuncRef)
	typed := explicit || elem.Mode != wasm.Active
	b = appendSegmentHead(b, flagIf(exprs, segmentExprs)|flagIf(explicit, segmentExplicit), elem.Mode, elem.Table, elem.Offset)
	if !exprs {
		if typed {
			b = append(b, 0)
		}
		return appendVector(b, elem.Funcs, AppendU32)
	}
	if typed {
		b = appendValType(b, elem.Type)
	}
	if len(elem.Funcs) == 0 {
		return appendVector(b, elem.Exprs, appendExpr)
	}
	// Bare indices would give the segment another type.
	return appendVector(b, elem.Funcs, func(b []byte, function uint32) []byte {
		return append(AppendU32(append(b, byte(wasm.OpRefFunc)), function), byte(wasm.OpEnd))
	})
}

func appendData(b []byte, data wasm.Data) []byte {
	explicit := data.Mode == wasm.Active && data.Memory != 0
	b = appendSegmentHead(b, flagIf(explicit, segmentExplicit), data.Mode, data.Memory, data.Offset)
	return appendBytes(b, data.Bytes)
}

func appendBody(b []byte, f wasm.Func) []byte {
	start := len(b)
	b = AppendLocals(b, f.Locals)
	var size [5]byte
	b = slices.Insert(b, start, AppendU32(size[:0], uint32(len(b)-start+len(f.Body.Code)))...)
	return appendExpr(b, f.Body)
}

// AppendLocals appends the declarations that precede a function's instructions.
func AppendLocals(b []byte, locals []wasm.Locals) []byte {
	return appendVector(b, locals, func(b []byte, run wasm.Locals) []byte {
		return appendValType(AppendU32(b, run.Count), run.Type)
	})
}
