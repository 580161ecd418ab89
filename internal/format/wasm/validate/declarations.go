package validate

import (
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A declarer checks the sections in order and builds the index spaces as it
// goes, so a constant expression sees only the globals that precede it.
type declarer struct {
	scope
	constants *checker
}

func declare(ctx context.Context, m *wasm.Module) (_ *environment, err error) {
	defer catch(&err)
	env := &environment{Module: &Module{Module: m}}
	d := declarer{scope: scope{environment: env}}
	d.checkCounts()
	d.types()
	d.imports()
	d.funcs()
	d.constants = newChecker(ctx, env)
	d.definitions()
	d.exports()
	d.start()
	d.elems()
	d.datas()
	return env, ctx.Err()
}

// enter moves to an entry of a section. Messages number it from base.
func (d *declarer) enter(section int, kind string, base uint32, entry int) {
	d.place = place{kind: kind, index: int(base) + entry}
	if offsets := d.Offsets[section]; entry < len(offsets) {
		d.offset = offsets[entry]
	}
}

func (d *declarer) checkCounts() {
	for _, section := range [...]struct {
		id           int
		kind         string
		count, limit int
	}{
		{wasm.SectionType, "type", len(d.Types), MaxTypes},
		{wasm.SectionImport, "import", len(d.Imports), MaxEntries},
		{wasm.SectionFunc, "function", len(d.Funcs), MaxEntries},
		{wasm.SectionTable, "table", len(d.Tables), MaxEntries},
		{wasm.SectionMemory, "memory", len(d.Memories), MaxEntries},
		{wasm.SectionTag, "tag", len(d.Tags), MaxEntries},
		{wasm.SectionGlobal, "global", len(d.Globals), MaxEntries},
		{wasm.SectionExport, "export", len(d.Exports), MaxEntries},
		{wasm.SectionElem, "element segment", len(d.Elems), MaxSegments},
		{wasm.SectionData, "data segment", len(d.Datas), MaxSegments},
	} {
		d.enter(section.id, section.kind, 0, section.limit)
		d.checkLimit("entries", uint64(section.count), uint64(section.limit))
	}
}

func (d *declarer) types() {
	d.Canon = make([]*canon.Type, 0, len(d.Types))
	d.defaultable = make([]bool, len(d.Types))
	depths := make([]uint8, len(d.Types))
	for first, group := range d.Groups() {
		limit := first + len(group)
		for i := first; i < limit; i++ {
			d.enter(wasm.SectionType, "type", 0, i)
			d.checkStructure(&d.Types[i], limit)
			d.checkSupers(i, depths)
			d.defaultable[i] = !slices.ContainsFunc(d.Types[i].Fields, func(f wasm.FieldType) bool { return !hasDefault(f.Type) })
		}
		d.Canon = canon.AppendGroup(d.Canon, group)
		for i := first; i < limit; i++ {
			if t := d.Canon[i]; t.Super != nil && !t.Extends(t.Super) {
				d.enter(wasm.SectionType, "type", 0, i)
				d.fail("sub type %d does not match super type %d: expected a subtype of %.400s but found %.400s", i, d.Types[i].Supers[0], t.Super, t)
			}
		}
	}
}

// checkStructure checks a type that may refer to those below limit.
func (d *declarer) checkStructure(t *wasm.DefType, limit int) {
	d.checkLimit("parameters", uint64(len(t.Func.Params)), MaxParams)
	d.checkLimit("results", uint64(len(t.Func.Results)), MaxResults)
	d.checkLimit("fields", uint64(len(t.Fields)), MaxFields)
	for _, param := range t.Func.Params {
		d.checkValTypeBelow(param, limit)
	}
	for _, result := range t.Func.Results {
		d.checkValTypeBelow(result, limit)
	}
	for _, field := range t.Fields {
		d.checkValTypeBelow(field.Type, limit)
	}
}

func (d *declarer) checkSupers(index int, depths []uint8) {
	supers := d.Types[index].Supers
	if len(supers) > 1 {
		d.fail("sub type %d has %d super types, expected at most one", index, len(supers))
	}
	for _, super := range supers {
		d.checkIndex("type", super, len(d.Types))
		if int(super) >= index {
			d.fail("forward use of type %d in sub type definition: expected an earlier type", super)
		}
		if d.Types[super].Final {
			d.fail("sub type %d has final super type %d", index, super)
		}
		depths[index] = depths[super] + 1
		d.checkLimit("types above this one", uint64(depths[index]), MaxSubtypeDepth)
	}
}

func (d *declarer) imports() {
	for i := range d.Imports {
		d.enter(wasm.SectionImport, "import", 0, i)
		entry := &d.Imports[i]
		switch entry.Kind {
		case wasm.ExternFunc:
			d.addFunc(entry.Type)
		case wasm.ExternTable:
			d.addTable(entry.Table)
		case wasm.ExternMemory:
			d.addMemory(entry.Memory)
		case wasm.ExternGlobal:
			d.checkValType(entry.Global.Type)
			d.GlobalTypes = append(d.GlobalTypes, entry.Global)
		case wasm.ExternTag:
			d.addTag(entry.Type)
		}
		d.Imported[entry.Kind]++
	}
}

func (d *declarer) addFunc(typeIndex uint32) {
	d.funcType(typeIndex)
	d.FuncTypes = append(d.FuncTypes, typeIndex)
}

func (d *declarer) addTable(t wasm.TableType) {
	d.checkTableType(t)
	d.TableTypes = append(d.TableTypes, t)
}

func (d *declarer) addMemory(t wasm.MemoryType) {
	d.checkMemoryType(t)
	d.MemoryTypes = append(d.MemoryTypes, t)
}

func (d *declarer) addTag(typeIndex uint32) {
	d.checkTagType(typeIndex)
	d.TagTypes = append(d.TagTypes, typeIndex)
}

func (d *declarer) funcs() {
	d.FuncTypes = slices.Grow(d.FuncTypes, len(d.Funcs))
	for i := range d.Funcs {
		d.enter(wasm.SectionFunc, "function", d.Imported[wasm.ExternFunc], i)
		d.addFunc(d.Funcs[i].Type)
	}
	d.declared = make([]bool, len(d.FuncTypes))
}

func (d *declarer) definitions() {
	for i, table := range d.Tables {
		d.enter(wasm.SectionTable, "table", d.Imported[wasm.ExternTable], i)
		d.addTable(table.Type)
		if len(table.Init.Code) > 0 {
			d.constant(table.Init, table.Type.Elem)
		} else if !hasDefault(table.Type.Elem) {
			d.fail("type mismatch: a table of %s requires an initial value", table.Type.Elem)
		}
	}
	for i, memory := range d.Memories {
		d.enter(wasm.SectionMemory, "memory", d.Imported[wasm.ExternMemory], i)
		d.addMemory(memory)
	}
	for i, tag := range d.Tags {
		d.enter(wasm.SectionTag, "tag", d.Imported[wasm.ExternTag], i)
		d.addTag(tag)
	}
	for i, global := range d.Globals {
		d.enter(wasm.SectionGlobal, "global", d.Imported[wasm.ExternGlobal], i)
		d.checkValType(global.Type.Type)
		d.constant(global.Init, global.Type.Type)
		d.GlobalTypes = append(d.GlobalTypes, global.Type)
	}
}

func (d *declarer) constant(e wasm.Expr, t wasm.ValType) { d.constants.checkConstant(d.place, e, t) }

// declareFunc checks a function index outside the bodies, which lets ref.func name it.
func (s *scope) declareFunc(index uint32) {
	s.checkIndex("function", index, len(s.FuncTypes))
	s.declared[index] = true
}

func (d *declarer) exports() {
	counts := [...]int{
		wasm.ExternTable: len(d.TableTypes), wasm.ExternMemory: len(d.MemoryTypes),
		wasm.ExternGlobal: len(d.GlobalTypes), wasm.ExternTag: len(d.TagTypes),
	}
	names := make(map[string]bool, len(d.Exports))
	for i, export := range d.Exports {
		d.enter(wasm.SectionExport, "export", 0, i)
		if export.Kind == wasm.ExternFunc {
			d.declareFunc(export.Index)
		} else {
			d.checkIndex(export.Kind.String(), export.Index, counts[export.Kind])
		}
		if names[export.Name] {
			d.fail("duplicate export name %.200q", export.Name)
		}
		names[export.Name] = true
	}
}

func (d *declarer) start() {
	if !d.HasStart {
		return
	}
	d.enter(wasm.SectionStart, "start section", 0, 0)
	d.index = -1
	d.checkIndex("function", d.Start, len(d.FuncTypes))
	if t := d.Signature(d.Start); len(t.Params)+len(t.Results) > 0 {
		d.fail("start function must have type [] -> [] but has %s -> %s", list(t.Params), list(t.Results))
	}
}

func (d *declarer) elems() {
	for i := range d.Elems {
		d.enter(wasm.SectionElem, "element segment", 0, i)
		elem := &d.Elems[i]
		d.checkValType(elem.Type)
		d.checkLimit("items", uint64(len(elem.Funcs)+len(elem.Exprs)), MaxSegmentItems)
		for _, function := range elem.Funcs {
			d.declareFunc(function)
			d.checkMatch("an item", wasm.Ref(wasm.HeapType(d.FuncTypes[function]), false), elem.Type)
		}
		for _, item := range elem.Exprs {
			d.constant(item, elem.Type)
		}
		if elem.Mode == wasm.Active {
			table := d.table(elem.Table)
			d.constant(elem.Offset, table.IndexType())
			d.checkMatch("the segment's type", elem.Type, table.Elem)
		}
	}
}

func (d *declarer) datas() {
	for i := range d.Datas {
		if data := &d.Datas[i]; data.Mode == wasm.Active {
			d.enter(wasm.SectionData, "data segment", 0, i)
			d.constant(data.Offset, d.addressType(data.Memory))
		}
	}
}
