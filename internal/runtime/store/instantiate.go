package store

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Instantiate makes an instance of m, which Start then initializes.
func (s *Store) Instantiate(m *Module, imports *Imports, options MemoryOptions) (*Instance, error) {
	// A pristine instance depends on nothing but its module, so it can be a fork of an earlier one.
	pristine := s.isEmpty() && imports.Portable() && !options.MayPrefill
	if first := m.template.first.Load(); first != nil && pristine {
		return s.Fork(first, imports, options)
	}
	if err := s.admission.admit(s); err != nil {
		return nil, err
	}
	in := s.newInstance(m, imports, make([]uint64, m.Layout.Size/8))
	s.open.Add(1)
	in.types = make([]*Type, len(m.Types))
	in.held = imports.takeHeld()
	in.pristine = pristine
	if err := in.build(options); err != nil {
		in.Abandon()
		return nil, err
	}
	return in, nil
}

// build fills the instance's index spaces.
func (in *Instance) build(options MemoryOptions) error {
	// Function records hold the address of memory 0, so memories come first.
	if err := in.addMemories(options); err != nil {
		return err
	}
	in.addImports()
	for _, index := range in.Module.Tags {
		in.Tags = append(in.Tags, in.Store.addTag(in.Module.Canon[index]))
	}
	for _, step := range [...]func() error{in.addGlobals, in.addTables, in.addElems} {
		if err := step(); err != nil {
			return err
		}
	}
	in.publishAddresses()
	in.publishIDs()
	return nil
}

func (in *Instance) addMemories(options MemoryOptions) error {
	for _, extern := range in.imports.others {
		if memory, ok := extern.(*Memory); ok {
			if err := in.Store.retain(memory); err != nil {
				return err
			}
			in.Memories = append(in.Memories, memory)
		}
	}
	images := in.Module.template.images.Load()
	if options.MayPrefill {
		images, in.origin = nil, fromHostBytes
	}
	for i, t := range in.Module.Memories {
		start := memoryStart{pages: t.Min, MemoryOptions: options}
		if images != nil {
			start.image, in.origin = (*images)[i], fromImages
		}
		memory, err := in.Store.addMemory(t, start)
		if err != nil {
			return fmt.Errorf("memory %d: %w", len(in.Memories), err)
		}
		in.Memories = append(in.Memories, memory)
	}
	if len(in.Memories) > 0 {
		in.setWord(layout.MemoryBase, in.Memories[0].base())
	}
	return checkGuards(in.Module, in.Memories)
}

// checkGuards keeps code from a memory whose bounds it would not check.
func checkGuards(m *Module, memories []*Memory) error {
	if !m.IsNative || m.Layout.Unguarded {
		return nil
	}
	for i, memory := range memories {
		if memory.needsUnguardedCode(m.Layout.HasChecks()) {
			return fmt.Errorf("memory %d has no guard, and the module's code relies on one", i)
		}
	}
	return nil
}

func (in *Instance) addImports() {
	in.refs = make([]uint32, len(in.imports.funcs))
	in.Store.reserveRecords(len(in.refs))
	for i, extern := range in.imports.funcs {
		if host, ok := extern.(*HostFunc); ok {
			in.refs[i] = in.newHostRecord(uint32(i), host)
		} else {
			in.refs[i] = extern.(*Func).Ref
		}
		in.setHalfWord(in.Module.Layout.Import(uint32(i)), in.refs[i])
	}
	for _, extern := range in.imports.others {
		switch extern := extern.(type) {
		case *Table:
			extern.own()
			in.Tables = append(in.Tables, extern)
		case *Global:
			in.setWord(in.Module.Layout.Global(uint32(len(in.Globals))), raw.Address(extern.Cell))
			in.Globals = append(in.Globals, extern)
		case *Tag:
			in.Tags = append(in.Tags, extern)
		}
	}
}

func (in *Instance) addGlobals() error {
	m := in.Module
	globals := make([]Global, len(m.Globals))
	in.Globals = slices.Grow(in.Globals, len(globals))
	for i, def := range m.Globals {
		value, err := in.evaluate(def.Init)
		if err != nil {
			return err
		}
		*in.nextCell() = value
		in.addGlobal(&globals[i])
	}
	return nil
}

// nextCell returns the place in the context for the value of the next global.
func (in *Instance) nextCell() *[2]uint64 {
	offset := in.Module.Layout.Global(uint32(len(in.Globals)))
	return (*[2]uint64)(in.context[offset/8:])
}

// addGlobal makes g the next global, whose cell holds its value already.
func (in *Instance) addGlobal(g *Global) {
	t := &in.Module.GlobalTypes[len(in.Globals)]
	in.Store.initGlobal(g, canon.Resolve(in.Module.Canon, t.Type), t.Mutable, in.nextCell())
	in.Globals = append(in.Globals, g)
}

func (in *Instance) addTables() error {
	for _, def := range in.Module.Tables {
		value, err := in.evaluate(def.Init)
		if err != nil {
			return err
		}
		index := uint32(len(in.Tables))
		table := in.Store.addTable(def.Type.Limits, canon.Resolve(in.Module.Canon, def.Type.Elem), nil)
		if in.Module.hides(index) {
			err = table.count(def.Type.Min)
		} else {
			_, err = table.Grow(def.Type.Min, uint32(value[0]))
		}
		if err != nil {
			return fmt.Errorf("table %d: %w", index, err)
		}
		in.Tables = append(in.Tables, table)
	}
	return nil
}

func (in *Instance) addElems() error {
	in.elems = make([][]uint32, len(in.Module.Elems))
	for i := range in.Module.Elems {
		def := &in.Module.Elems[i]
		forHiddenTable := def.Mode == wasm.Active && in.Module.hides(def.Table)
		if def.Mode == wasm.Declarative || forHiddenTable {
			continue
		}
		in.listRefs()
		refs := make([]uint32, len(def.Funcs)+len(def.Exprs))
		in.elems[i] = refs // a root while it is filled
		in.Store.reserveRecords(min(len(def.Funcs), len(in.refs)))
		for j, function := range def.Funcs {
			refs[j] = in.FuncRef(function)
		}
		for j, expr := range def.Exprs {
			value, err := in.evaluate(expr)
			if err != nil {
				return err
			}
			refs[j] = uint32(value[0])
		}
	}
	return nil
}

// earlyExports is how many exports get their records before the elements do. A
// Machine keeps what it knows of the functions that Go calls in an array by record.
const earlyExports = 64

// listRefs prepares for making references to many functions.
func (in *Instance) listRefs() {
	m := in.Module
	if len(in.refs) == len(m.FuncTypes) {
		return
	}
	in.refs = container.Extended(in.refs, len(m.FuncTypes))
	for _, export := range m.Exports[:min(len(m.Exports), earlyExports)] {
		if export.Kind == wasm.ExternFunc {
			in.FuncRef(export.Index)
		}
	}
}

// publishAddresses tells the context where the memories and tables are.
func (in *Instance) publishAddresses() {
	in.publishMask()
	at := in.Module.Layout
	for i, memory := range in.Memories {
		in.setWord(at.Memory(uint32(i))+layout.MemoryData, memory.base())
		in.setWord(at.Memory(uint32(i))+layout.MemoryLength, raw.Address(&memory.length))
	}
	for i, table := range in.Tables {
		in.setWord(at.Table(uint32(i)), raw.Address(&table.header))
	}
}

// publishIDs gives the context the tags, functions and types that code names.
func (in *Instance) publishIDs() {
	at := in.Module.Layout
	for i, tag := range in.Tags {
		in.setHalfWord(at.Tag(uint32(i)), tag.Object.ID)
	}
	for _, function := range in.Module.RefFuncs {
		in.setHalfWord(at.RefFunc(function), in.FuncRef(function))
	}
	for _, index := range in.Module.RuntimeTypes {
		in.setHalfWord(at.Type(index), in.Type(index).ID)
	}
}
