package validate

import (
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A sectionChecker checks the declarations section by section, and builds the index spaces as it
// goes. A constant expression therefore sees only the globals that precede it.
type sectionChecker struct {
	itemChecker
	constants *exprChecker
}

// checkDeclarations is the first phase of validation.
func checkDeclarations(ctx context.Context, m *wasm.Module, allowed wasm.Features) (_ *environment, err error) {
	defer recoverFailure(&err)
	env := &environment{Module: &Module{Module: m}, allowed: allowed}
	s := sectionChecker{itemChecker: itemChecker{environment: env}}
	s.checkCounts()
	s.checkTypes()
	s.checkImports()
	s.checkFuncTypes()
	s.constants = newExprChecker(ctx, env)
	s.checkTables()
	s.checkMemories()
	s.checkTags()
	s.checkGlobals()
	s.checkExports()
	s.checkStart()
	s.checkElems()
	s.checkDatas()
	return env, ctx.Err()
}

// enter makes an entry of a section the place that errors blame. They number it from base, which
// is the number of imports in its index space.
func (s *sectionChecker) enter(section int, kind string, base uint32, entry int) {
	s.place = place{kind: kind, index: int(base) + entry}
	if offsets := s.Offsets[section]; entry < len(offsets) {
		s.offset = offsets[entry]
	}
}

// checkCounts checks that no section has more entries than the limits allow.
func (s *sectionChecker) checkCounts() {
	for _, section := range [...]struct {
		id           int
		kind         string
		count, limit int
	}{
		{wasm.SectionType, "type", len(s.Types), MaxTypes},
		{wasm.SectionImport, "import", len(s.Imports), MaxEntries},
		{wasm.SectionFunc, "function", len(s.Funcs), MaxEntries},
		{wasm.SectionTable, "table", len(s.Tables), MaxEntries},
		{wasm.SectionMemory, "memory", len(s.Memories), MaxEntries},
		{wasm.SectionTag, "tag", len(s.Tags), MaxEntries},
		{wasm.SectionGlobal, "global", len(s.Globals), MaxEntries},
		{wasm.SectionExport, "export", len(s.Exports), MaxEntries},
		{wasm.SectionElem, "element segment", len(s.Elems), MaxSegments},
		{wasm.SectionData, "data segment", len(s.Datas), MaxSegments},
	} {
		s.enter(section.id, section.kind, 0, section.limit) // the first entry that is too many
		s.checkLimit("entries", uint64(section.count), uint64(section.limit))
	}
}

// checkTypes checks and interns one recursion group at a time. A group's indices must be in range
// before it is interned, and subtyping can be tested only afterwards.
func (s *sectionChecker) checkTypes() {
	s.Canon = make([]*canon.Type, 0, len(s.Types))
	s.defaultable = make([]bool, len(s.Types))
	depths := make([]uint8, len(s.Types))
	for first, group := range s.Groups() {
		limit := first + len(group)
		for i := first; i < limit; i++ {
			s.enter(wasm.SectionType, "type", 0, i)
			s.requireForDefType(i, len(group))
			s.checkStructure(&s.Types[i], limit)
			s.checkSupers(i, depths)
			s.defaultable[i] = allHaveDefaults(s.Types[i].Fields)
		}
		s.Canon = canon.AppendGroup(s.Canon, group)
		for i := first; i < limit; i++ {
			s.checkExtendsSuper(i)
		}
	}
}

func allHaveDefaults(fields []wasm.FieldType) bool {
	return !slices.ContainsFunc(fields, func(f wasm.FieldType) bool { return !hasDefault(f.Type) })
}

// checkExtendsSuper checks that an interned type's structure fits the supertype that it declares.
func (s *sectionChecker) checkExtendsSuper(index int) {
	t := s.Canon[index]
	if t.Super == nil || t.Extends(t.Super) {
		return
	}
	s.enter(wasm.SectionType, "type", 0, index)
	s.fail("sub type %d does not match super type %d: expected a subtype of %.400s but found %.400s",
		index, s.Types[index].Supers[0], t.Super, t)
}

// checkStructure checks a type that may refer to those below limit.
func (s *sectionChecker) checkStructure(t *wasm.DefType, limit int) {
	s.checkLimit("parameters", uint64(len(t.Func.Params)), MaxParams)
	s.checkLimit("results", uint64(len(t.Func.Results)), MaxResults)
	s.checkLimit("fields", uint64(len(t.Fields)), MaxFields)
	for _, param := range t.Func.Params {
		s.checkValTypeBelow(param, limit)
	}
	for _, result := range t.Func.Results {
		s.checkValTypeBelow(result, limit)
	}
	for _, field := range t.Fields {
		s.checkValTypeBelow(field.Type, limit)
	}
}

// checkSupers checks the supertypes that a type declares, and records in depths how many types
// lie above it.
func (s *sectionChecker) checkSupers(index int, depths []uint8) {
	supers := s.Types[index].Supers
	if len(supers) > 1 {
		s.fail("sub type %d has %d super types, expected at most one", index, len(supers))
	}
	for _, super := range supers {
		s.checkIndex("type", super, len(s.Types))
		if int(super) >= index {
			s.fail("forward use of type %d in sub type definition: expected an earlier type", super)
		}
		if s.Types[super].Final {
			s.fail("sub type %d has final super type %d", index, super)
		}
		depths[index] = depths[super] + 1
		s.checkLimit("types above this one", uint64(depths[index]), MaxSubtypeDepth)
	}
}

func (s *sectionChecker) checkImports() {
	for i := range s.Imports {
		s.enter(wasm.SectionImport, "import", 0, i)
		entry := &s.Imports[i]
		switch entry.Kind {
		case wasm.ExternFunc:
			s.addFunc(entry.Type)
		case wasm.ExternTable:
			s.addTable(entry.Table)
		case wasm.ExternMemory:
			s.addMemory(entry.Memory)
		case wasm.ExternGlobal:
			s.checkValType(entry.Global.Type)
			s.requireForLinkedGlobal(entry.Global)
			s.GlobalTypes = append(s.GlobalTypes, entry.Global)
		case wasm.ExternTag:
			s.addTag(entry.Type)
		}
		s.Imported[entry.Kind]++
	}
}

func (s *sectionChecker) addFunc(typeIndex uint32) {
	s.funcType(typeIndex)
	s.FuncTypes = append(s.FuncTypes, typeIndex)
}

func (s *sectionChecker) addTable(t wasm.TableType) {
	s.requireForTable(t)
	s.checkTableType(t)
	s.TableTypes = append(s.TableTypes, t)
}

func (s *sectionChecker) addMemory(t wasm.MemoryType) {
	s.requireForMemory(t)
	s.checkMemoryType(t)
	s.MemoryTypes = append(s.MemoryTypes, t)
}

func (s *sectionChecker) addTag(typeIndex uint32) {
	s.require(wasm.Exceptions|wasm.LegacyExceptions, "a tag")
	s.checkTagType(typeIndex)
	s.TagTypes = append(s.TagTypes, typeIndex)
}

func (s *sectionChecker) checkFuncTypes() {
	s.FuncTypes = slices.Grow(s.FuncTypes, len(s.Funcs))
	for i := range s.Funcs {
		s.enter(wasm.SectionFunc, "function", s.Imported[wasm.ExternFunc], i)
		s.addFunc(s.Funcs[i].Type)
	}
	s.referable = make([]bool, len(s.FuncTypes))
}

func (s *sectionChecker) checkTables() {
	for i, table := range s.Tables {
		s.enter(wasm.SectionTable, "table", s.Imported[wasm.ExternTable], i)
		s.addTable(table.Type)
		if len(table.Init.Code) > 0 {
			s.require(wasm.FunctionReferences, "a table with an initial value")
			s.checkConstant(table.Init, table.Type.Elem)
		} else if !hasDefault(table.Type.Elem) {
			s.fail("type mismatch: a table of %s requires an initial value", table.Type.Elem)
		}
	}
}

func (s *sectionChecker) checkMemories() {
	for i, memory := range s.Memories {
		s.enter(wasm.SectionMemory, "memory", s.Imported[wasm.ExternMemory], i)
		s.addMemory(memory)
	}
}

func (s *sectionChecker) checkTags() {
	for i, tag := range s.Tags {
		s.enter(wasm.SectionTag, "tag", s.Imported[wasm.ExternTag], i)
		s.addTag(tag)
	}
}

func (s *sectionChecker) checkGlobals() {
	for i, global := range s.Globals {
		s.enter(wasm.SectionGlobal, "global", s.Imported[wasm.ExternGlobal], i)
		s.checkValType(global.Type.Type)
		s.checkConstant(global.Init, global.Type.Type)
		s.GlobalTypes = append(s.GlobalTypes, global.Type)
	}
}

func (s *sectionChecker) checkConstant(e wasm.Expr, t wasm.ValType) {
	s.constants.checkConstant(s.place, e, t)
}

// declareFunc checks a function index that occurs in a declaration. Only such a function may be
// named by a ref.func in a body.
func (s *itemChecker) declareFunc(index uint32) {
	s.checkIndex("function", index, len(s.FuncTypes))
	s.referable[index] = true
}

func (s *sectionChecker) checkExports() {
	counts := [...]int{
		wasm.ExternTable: len(s.TableTypes), wasm.ExternMemory: len(s.MemoryTypes),
		wasm.ExternGlobal: len(s.GlobalTypes), wasm.ExternTag: len(s.TagTypes),
	}
	names := make(map[string]bool, len(s.Exports))
	for i, export := range s.Exports {
		s.enter(wasm.SectionExport, "export", 0, i)
		if export.Kind == wasm.ExternFunc {
			s.declareFunc(export.Index)
		} else {
			s.checkIndex(export.Kind.String(), export.Index, counts[export.Kind])
		}
		if export.Kind == wasm.ExternGlobal {
			s.requireForLinkedGlobal(s.GlobalTypes[export.Index])
		}
		if names[export.Name] {
			s.fail("duplicate export name %.200q", export.Name)
		}
		names[export.Name] = true
	}
}

func (s *sectionChecker) checkStart() {
	if !s.HasStart {
		return
	}
	s.enter(wasm.SectionStart, "start section", 0, 0)
	s.index = noIndex
	s.checkIndex("function", s.Start, len(s.FuncTypes))
	if t := s.Signature(s.Start); len(t.Params)+len(t.Results) > 0 {
		s.fail("start function must have type [] -> [] but has %s -> %s", typeList(t.Params), typeList(t.Results))
	}
}

func (s *sectionChecker) checkElems() {
	for i := range s.Elems {
		s.enter(wasm.SectionElem, "element segment", 0, i)
		elem := &s.Elems[i]
		s.requireForElem(elem)
		if elem.Type != wasm.FuncListType || len(elem.Exprs) > 0 { // A list of functions only implies its type.
			s.checkValType(elem.Type)
		}
		s.checkLimit("items", uint64(len(elem.Funcs)+len(elem.Exprs)), MaxSegmentItems)
		for _, function := range elem.Funcs {
			s.declareFunc(function)
			s.checkMatch("an item", wasm.Ref(wasm.HeapType(s.FuncTypes[function]), false), elem.Type)
		}
		for _, item := range elem.Exprs {
			s.checkConstant(item, elem.Type)
		}
		if elem.Mode == wasm.Active {
			table := s.table(elem.Table)
			s.checkConstant(elem.Offset, table.IndexType())
			s.checkMatch("the segment's type", elem.Type, table.Elem)
		}
	}
}

func (s *sectionChecker) checkDatas() {
	for i := range s.Datas {
		data := &s.Datas[i]
		s.enter(wasm.SectionData, "data segment", 0, i)
		if data.Mode == wasm.Active {
			s.checkConstant(data.Offset, s.addressType(data.Memory))
		} else {
			s.require(wasm.BulkMemory, "a segment that is not active")
		}
	}
	if s.HasDataCount {
		s.enter(wasm.SectionDataCount, "data count section", 0, 0)
		s.index = noIndex
		s.require(wasm.BulkMemory, "a data count")
	}
}
