package store

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A Snapshot is the state of a store that has one instance. References and type IDs
// are offsets within a store, so they hold as they are in any other that starts
// from it. Forks share its slices, which have no spare capacity and never change.
// Any goroutine may use it.
type Snapshot struct {
	Module *Module

	context    []uint64
	memories   []memoryStart
	tables     [][]uint32
	tableElems uint64
	elems      [][]uint32
	dropped    map[uint32]bool
	tags       []Type // of their exceptions

	refs    []uint32
	records []layout.FuncRecord
	funcs   []funcID

	descriptors        []uint32
	types, moduleTypes []*Type
	defined            map[*canon.Type]*Type
	hostType           *Type
	heap               heap.Image

	kits   sync.Pool
	closed atomic.Bool
}

// A SnapshotError names what keeps an instance from being captured or forked.
type SnapshotError struct {
	What string
}

func (e *SnapshotError) Error() string { return "a snapshot cannot hold " + e.What }

func refuse(format string, args ...any) error { return &SnapshotError{fmt.Sprintf(format, args...)} }

// Snapshot captures the instance, which stays usable. Its error is a *SnapshotError.
func (in *Instance) Snapshot() (*Snapshot, error) {
	if in.Store.level.outer != nil || len(in.Store.parked()) > 0 {
		return nil, refuse("a call that is under way")
	}
	if err := in.checkCapture(); err != nil {
		return nil, err
	}
	images := make([]*vmem.Image, len(in.Memories))
	for i, memory := range in.Memories {
		content := memory.Bytes()
		images[i] = vmem.NewImage(content, uint64(len(content)))
	}
	return in.capture(images), nil
}

// checkCapture also collects the heap.
func (in *Instance) checkCapture() error {
	s := in.Store
	if err := in.imports.checkFit(); err != nil {
		return err
	}
	if s.hostOnly != nil {
		return refuse("a host function that was put in the store rather than imported")
	}
	if len(s.instances) > 1 || s.vacancies != nil {
		return refuse("the other instances in the store")
	}
	for i, memory := range in.Memories {
		if memory.Type.Shared {
			return refuse("memory %d, which is shared", i)
		}
	}
	for _, t := range s.types {
		if t != nil && t.Tag != nil && !slices.Contains(in.Tags, t.Tag) {
			return refuse("a tag that the host made")
		}
	}
	s.Heap.Collect()
	if values := s.Heap.HostValues(); len(values) > 0 {
		return refuse("a Go value of type %T, to which the store has a reference", values[0])
	}
	return nil
}

func (im *Imports) checkFit() error {
	switch def := im.unfit; {
	case im.isTied:
		return refuse("a function that is imported from another store")
	case def == nil:
		return nil
	case def.Kind == wasm.ExternFunc:
		return refuse("the import %.200q %.200q, which is not a host function of just the declared type", def.Module, def.Name)
	default:
		return refuse("the imported %v %.200q %.200q", def.Kind, def.Module, def.Name)
	}
}

// frozen returns a copy that any append replaces.
func frozen[T any](s []T) []T { return slices.Clip(slices.Clone(s)) }

// capture follows checkCapture. The images hold what the memories do.
func (in *Instance) capture(images []*vmem.Image) *Snapshot {
	s, m := in.Store, in.Module
	for i := range in.types {
		in.Type(uint32(i))
	}
	p := &Snapshot{
		Module: m, context: frozen(in.context), dropped: maps.Clone(in.dropped),
		refs: make([]uint32, len(m.FuncTypes)), records: frozen(s.records), funcs: frozen(s.funcs),
		descriptors: frozen(s.descriptors), types: frozen(s.types), moduleTypes: in.types,
		defined: maps.Clone(s.defined), hostType: s.hostType, heap: s.Heap.Capture(),
	}
	for i, id := range p.funcs[1:] {
		p.refs[id.index] = uint32(i+1) * layout.RecordSize
	}
	for i, memory := range in.Memories {
		p.memories = append(p.memories, memoryStart{pages: memory.Pages(), image: images[i]})
	}
	for _, table := range in.Tables {
		p.tables = append(p.tables, frozen(table.Elems))
		p.tableElems += table.counted
	}
	for _, refs := range in.elems {
		p.elems = append(p.elems, frozen(refs))
	}
	for i, tag := range in.Tags {
		// Nothing may keep this store alive.
		p.tags = append(p.tags, tag.Object)
		p.tags[i].Tag, p.types[heap.TypeIndex(tag.Object.ID)] = nil, nil
	}
	return p
}

// Close frees the images of the memories. Forks that exist keep their content.
func (p *Snapshot) Close() {
	p.closed.Store(true)
	for _, memory := range p.memories {
		memory.image.Close()
	}
}
