package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A fork is an instance that starts in the state that a snapshot captured. It shares with the
// snapshot all that never changes.

// A forkKit is the arrays that a fork cannot share. It goes from a closed fork to the next.
// Its function records hold the addresses of the context and of memory 0, so they need no
// work as long as the next fork gets that memory's mapping again.
type forkKit struct {
	of      *Snapshot
	context []uint64
	records []layout.FuncRecord
	funcs   []funcID
	tables  [][]uint32
	memory  uint64 // what the records hold
}

// spareRecords is the room that a kit has for the functions that its fork calls from Go.
const spareRecords = 4

func (p *Snapshot) takeKit() *forkKit {
	if kit, ok := p.kits.Get().(*forkKit); ok {
		return kit
	}
	room := len(p.records) + spareRecords
	kit := &forkKit{
		of:      p,
		context: make([]uint64, len(p.context)),
		tables:  make([][]uint32, len(p.tables)),
		records: append(make([]layout.FuncRecord, 0, room), p.records...),
		funcs:   append(make([]funcID, 0, room), p.funcs...),
	}
	kit.moveTo(0)
	return kit
}

func (kit *forkKit) moveTo(memory uint64) {
	kit.memory = memory
	records := kit.records[1:]
	context := raw.Address(&kit.context[0])
	for i := range records {
		records[i].Context, records[i].Memory = context, memory
	}
}

// recycleKit relies on records never changing once they are made.
func (s *Store) recycleKit() {
	kit := s.kit
	s.kit = nil
	if kit == nil || s.pinsGlobals {
		return
	}
	// Go may still ask for the last values of globals, which are in the kit's context.
	for _, g := range s.instances[0].Globals {
		if g.Mutable {
			g.last = *g.Cell
			g.Cell = &g.last
		}
	}
	kit.of.kits.Put(kit)
}

// isEmpty reports that the store has given out no reference and no type ID.
func (s *Store) isEmpty() bool { return len(s.instances) == 0 && len(s.types) == 0 }

// Fork makes an instance in the state that p captured. It runs no code.
func (s *Store) Fork(p *Snapshot, imports *Imports, options MemoryOptions) (*Instance, error) {
	if p.closed.Load() {
		return nil, ErrClosed
	}
	if !s.isEmpty() {
		return nil, errors.New("a snapshot can be forked only into a store that has no instances, functions, tags or objects")
	}
	if err := imports.checkFit(); err != nil {
		return nil, err
	}
	if err := s.admission.admit(s); err != nil {
		return nil, err
	}
	kit := p.takeKit()
	memories, err := s.takeForFork(p, kit, options)
	if err != nil {
		s.admission.dismiss()
		s.alerts.Or(alertSweep)
		return nil, err
	}
	s.kit = kit
	s.records = kit.records
	s.funcs = kit.funcs
	s.descriptors = p.descriptors
	s.types = p.types
	s.defined = p.defined
	s.sharesTypes = true
	s.hostType = p.hostType

	copy(kit.context, p.context)
	in := s.newInstance(p.Module, imports, kit.context)
	s.open.Add(1)
	in.origin = fromSnapshot
	in.refs = p.refs
	in.types = p.moduleTypes
	in.Memories = memories
	in.applied = uint32(len(p.Module.Datas))
	in.dropped = maps.Clone(p.dropped)
	if len(memories) > 0 {
		base := memories[0].base()
		in.setWord(layout.MemoryBase, base)
		if kit.memory != base {
			kit.moveTo(base)
		}
	}
	in.forkGlobals()
	in.forkTables(p, kit)
	in.forkElems(p)
	in.forkTags(p)
	in.publishAddresses()
	return in, nil
}

// takeForFork does all that can fail in a fork, and returns its memories.
func (s *Store) takeForFork(p *Snapshot, kit *forkKit, options MemoryOptions) ([]*Memory, error) {
	if err := s.tableQuota.take(p.tableElems); err != nil {
		return nil, err
	}
	memories, err := s.forkMemories(p, kit.memory, options)
	if err == nil {
		err = s.Heap.Restore(&p.heap)
	}
	if err != nil {
		s.tableQuota.give(p.tableElems)
		return nil, err
	}
	return memories, nil
}

func (s *Store) forkMemories(p *Snapshot, preferred uint64, options MemoryOptions) ([]*Memory, error) {
	memories := make([]*Memory, len(p.memories))
	for i, start := range p.memories {
		start.preferred = preferred
		start.MemoryOptions = options
		memory, err := s.addMemory(p.Module.Memories[i], start)
		if errors.Is(err, vmem.ErrImageClosed) {
			return nil, ErrClosed
		}
		if err != nil {
			return nil, fmt.Errorf("memory %d: %w", i, err)
		}
		memories[i] = memory
	}
	return memories, checkGuards(p.Module, memories)
}

func (in *Instance) forkGlobals() {
	globals := make([]Global, len(in.Module.Globals))
	in.Globals = make([]*Global, 0, len(globals))
	for i := range globals {
		in.addGlobal(&globals[i])
	}
}

// forkTables copies only those that code or the collector may write to.
func (in *Instance) forkTables(p *Snapshot, kit *forkKit) {
	m := in.Module
	for i, elems := range p.tables {
		t := &m.Tables[i].Type
		elem := canon.Resolve(m.Canon, t.Elem)
		borrowed := !m.TableAccessed[i] && !Traced(elem)
		if !borrowed {
			kit.tables[i] = append(kit.tables[i][:0], elems...)
			elems = kit.tables[i]
		}
		in.Tables = append(in.Tables, in.Store.addTable(t.Limits, elem, elems))
		in.Tables[i].borrowed = borrowed
		in.Tables[i].counted = max(uint64(len(elems)), t.Min) // a hidden one is empty
	}
}

func (in *Instance) forkElems(p *Snapshot) {
	in.elems = slices.Clone(p.elems)
	for i, refs := range in.elems {
		if len(refs) > 0 && Traced(canon.Resolve(in.Module.Canon, in.Module.Elems[i].Type)) {
			in.elems[i] = slices.Clone(refs)
		}
	}
}

func (in *Instance) forkTags(p *Snapshot) {
	s := in.Store
	if len(p.tags) > 0 {
		s.types = slices.Clone(s.types)
	}
	for i, object := range p.tags {
		tag := &Tag{Store: s, Type: in.Module.Canon[in.Module.Tags[i]], Object: object}
		tag.Object.Tag = tag
		s.types[heap.TypeIndex(object.ID)] = &tag.Object
		in.Tags = append(in.Tags, tag)
	}
}
