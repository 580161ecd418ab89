package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/sys"
	"github.com/tamarack/tamarack/internal/wasm/canon"
	"github.com/tamarack/tamarack/wasm"
)

// Instantiate makes an instance of m, which Start then initializes. The caller
// has checked that each import matches, and belongs to no other store. Whatever a
// failed instance has taken stays in the store.
func (s *Store) Instantiate(m *Module, imports []Extern) (*Instance, error) {
	in := s.newInstance(m)
	// Function records hold the address of memory 0, so memories come first.
	if err := in.addMemories(imports); err != nil {
		return nil, err
	}
	in.addImports(imports)
	for _, index := range m.Tags {
		in.Tags = append(in.Tags, s.NewTag(m.Canon[index]))
	}
	for _, step := range [...]func() error{in.addGlobals, in.addTables, in.addElems} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	in.fillContext()
	return in, nil
}

func (in *Instance) addMemories(imports []Extern) error {
	for _, extern := range imports {
		if memory, ok := extern.(*Memory); ok {
			if err := in.Store.retain(memory); err != nil {
				return err
			}
			in.Memories = append(in.Memories, memory)
		}
	}
	for _, t := range in.Module.Memories {
		memory, err := in.Store.NewMemory(t)
		if err != nil {
			return fmt.Errorf("memory %d: %w", len(in.Memories), err)
		}
		in.Memories = append(in.Memories, memory)
	}
	if len(in.Memories) > 0 {
		in.setWord(layout.MemoryBase, in.Memories[0].base())
	}
	return nil
}

func (in *Instance) addImports(imports []Extern) {
	var function uint32
	for _, extern := range imports {
		switch extern := extern.(type) {
		case *HostFunc:
			in.bind(function, in.newHostFunc(function, extern))
			function++
		case *Func:
			in.bind(function, extern)
			function++
		case *Table:
			in.Tables = append(in.Tables, extern)
		case *Global:
			in.setWord(in.Module.Layout.Global(uint32(len(in.Globals))), sys.Address(extern.Cell))
			in.Globals = append(in.Globals, extern)
		case *Tag:
			in.Tags = append(in.Tags, extern)
		}
	}
}

func (in *Instance) bind(index uint32, f *Func) {
	in.funcs[index], in.refs[index] = f, f.Ref
	in.setHalfWord(in.Module.Layout.Import(index), f.Ref)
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
		cell := (*[2]uint64)(in.context[m.Layout.Global(uint32(len(in.Globals)))/8:])
		*cell = value
		in.Store.initGlobal(&globals[i], canon.Resolve(m.Canon, def.Type.Type), def.Type.Mutable, cell)
		in.Globals = append(in.Globals, &globals[i])
	}
	return nil
}

func (in *Instance) addTables() error {
	for _, def := range in.Module.Tables {
		value, err := in.evaluate(def.Init)
		if err != nil {
			return err
		}
		table, err := in.Store.NewTable(def.Type.Limits, canon.Resolve(in.Module.Canon, def.Type.Elem), uint32(value[0]))
		if err != nil {
			return fmt.Errorf("table %d: %w", len(in.Tables), err)
		}
		in.Tables = append(in.Tables, table)
	}
	return nil
}

func (in *Instance) addElems() error {
	for i := range in.Module.Elems {
		def := &in.Module.Elems[i]
		if def.Mode == wasm.Declarative {
			continue
		}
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

func (in *Instance) fillContext() {
	at := in.Module.Layout
	for i, memory := range in.Memories {
		in.setWord(at.Memory(uint32(i))+layout.MemoryData, memory.base())
		in.setWord(at.Memory(uint32(i))+layout.MemoryLength, sys.Address(&memory.length))
	}
	for i, table := range in.Tables {
		in.setWord(at.Table(uint32(i)), sys.Address(&table.header))
	}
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

// Start applies the active segments and runs the start function. If it fails,
// what it has written to imported tables and memories stays, and so the
// instance's functions remain callable.
func (in *Instance) Start(ctx context.Context) error {
	m := in.Module
	for i := range m.Elems {
		if def := &m.Elems[i]; def.Mode == wasm.Active {
			o := operation{ctx: ctx, in: in, first: uint32(i), second: uint64(def.Table)}
			if err := o.applySegment(def.Offset, len(in.elems[i]), operation.tableInit); err != nil {
				return &Stopped{Err: fmt.Errorf("element segment %d: %w", i, err)}
			}
			in.elems[i] = nil
		}
	}
	for i := range m.Datas {
		if def := &m.Datas[i]; def.Mode == wasm.Active {
			o := operation{ctx: ctx, in: in, first: uint32(i), second: uint64(def.Memory)}
			if err := o.applySegment(def.Offset, len(def.Bytes), operation.memoryInit); err != nil {
				return &Stopped{Err: fmt.Errorf("data segment %d: %w", i, err)}
			}
			in.dropped[i] = true
		}
	}
	if m.HasStart {
		return in.Func(m.Start).Call(ctx, in.Store.level.slots[:])
	}
	return nil
}

func (o operation) applySegment(offset wasm.Expr, length int, initialize func(operation, []uint64) error) error {
	value, err := o.in.evaluate(offset)
	if err != nil {
		return err
	}
	slots := o.in.Store.level.slots[:]
	slots[0], slots[1], slots[2] = value[0], 0, uint64(length)
	return initialize(o, slots)
}
