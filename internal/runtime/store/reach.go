package store

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// A reach is all that can still be used in an idle store. It starts from the open instances, parked
// calls, what the host has made, and the objects that Go holds. An instance reaches what is in its
// index spaces, and a reference to a function reaches that function's instance.
type reach struct {
	store     *Store
	instances map[*Instance]bool
	externs   map[Extern]bool // tables, memories, globals and tags
	thrown    map[*Tag]bool   // the tags of the exceptions among the objects
	// objects has a bit for each place in the heap where one may start. It is nil if no
	// object could lead to a function or a tag.
	objects []uint64

	// These have been marked, but not scanned yet.
	newInstances []*Instance
	newObjects   []uint32
}

func (s *Store) findReachable() *reach {
	r := &reach{store: s, instances: map[*Instance]bool{}, externs: map[Extern]bool{}, thrown: map[*Tag]bool{}}
	if slices.ContainsFunc(s.types, (*Type).leadsOutOfHeap) {
		r.objects = make([]uint64, s.Heap.Top()/layout.ObjectAlign/64+1)
	}
	for in := range s.Instances() {
		if !in.Closed() || in.holds > 0 {
			r.markInstance(in)
		}
	}
	for _, extern := range s.hostMade {
		r.markExtern(extern)
	}
	r.markParked()
	r.scanAll()

	// Nobody can ask for the value of the other globals again. Its handle would keep their
	// instance alive for good, if the object leads to one of its functions.
	for _, g := range s.tracedGlobals {
		if !r.externs[g] {
			g.Lifted.Store(nil)
		}
	}
	if r.objects != nil {
		s.Heap.EachHandle(r.markObject)
		r.scanAll()
	}
	return r
}

// markParked marks what parked calls may use. No table says where their frames have references to
// functions, so whatever looks like one counts, and the store is swept again once they have gone on.
func (r *reach) markParked() {
	s := r.store
	if len(s.parked()) == 0 {
		return
	}
	closed := map[uint64]*Instance{} // by context
	for in := range s.Instances() {
		if in.Closed() {
			closed[in.Context] = in
		}
	}
	for _, f := range s.parked() {
		f.mustResweep = true
		f.machine.Words(func(word uint64) {
			if in := closed[word]; in != nil {
				r.markInstance(in)
			}
			r.markIfFunc(uint32(word))
			r.markIfFunc(uint32(word >> 32))
		})
		f.machine.Roots(func(ref uint32) uint32 {
			r.markObject(ref)
			return ref
		})
	}
	for level := range s.parkedLevels() {
		for _, in := range [...]*Instance{level.via, level.importer} {
			if in != nil {
				r.markInstance(in)
			}
		}
	}
}

func (r *reach) markIfFunc(ref uint32) {
	s := r.store
	index := ref / layout.RecordSize
	if ref != 0 && uint64(index) < uint64(len(s.records)) && s.records[index].Self == ref {
		r.markInstance(s.instances[s.funcs[index].instance])
	}
}

func (r *reach) scanAll() {
	for len(r.newInstances)+len(r.newObjects) > 0 {
		if len(r.newObjects) > 0 {
			r.scanObject(container.Pop(&r.newObjects))
		} else {
			r.scanInstance(container.Pop(&r.newInstances))
		}
	}
}

// leadsOutOfHeap reports whether an object of the type may refer to a function or a tag.
func (t *Type) leadsOutOfHeap() bool {
	holdsFunc := func(f Field) bool { return f.Type.IsRef() && !Traced(f.Type) }
	return t != nil && (t.Tag != nil || slices.ContainsFunc(t.Fields, holdsFunc))
}

func (r *reach) markInstance(in *Instance) {
	if !r.instances[in] {
		r.instances[in] = true
		r.newInstances = append(r.newInstances, in)
	}
}

func (r *reach) scanInstance(in *Instance) {
	for _, imported := range in.imports.funcs {
		if f, ok := imported.(*Func); ok {
			r.markInstance(f.Instance)
		}
	}
	markAll(r, in.Memories)
	markAll(r, in.Tables)
	markAll(r, in.Globals)
	markAll(r, in.Tags)
	for i, refs := range in.elems {
		r.markRefs(canon.Resolve(in.Module.Canon, in.Module.Elems[i].Type), refs...)
	}
}

func markAll[E Extern](r *reach, externs []E) {
	for _, extern := range externs {
		r.markExtern(extern)
	}
}

func (r *reach) markExtern(extern Extern) {
	if r.externs[extern] {
		return
	}
	r.externs[extern] = true
	switch extern := extern.(type) {
	case *Table:
		r.markRefs(extern.Elem, extern.Elems...)
	case *Global:
		r.markRefs(extern.Type, uint32(extern.Cell[0]))
	}
}

// markRefs takes values of any type, and ignores those that are not references.
func (r *reach) markRefs(t canon.ValType, refs ...uint32) {
	if !t.IsRef() {
		return
	}
	traced := Traced(t)
	for _, ref := range refs {
		if traced {
			r.markObject(ref)
		} else if ref != 0 {
			owner := r.store.funcs[ref/layout.RecordSize].instance
			r.markInstance(r.store.instances[owner])
		}
	}
}

func (r *reach) markObject(ref uint32) {
	if r.objects == nil || !heap.IsObject(ref) {
		return
	}
	place := ref / layout.ObjectAlign
	word, bit := &r.objects[place/64], uint64(1)<<(place%64)
	if *word&bit == 0 {
		*word |= bit
		r.newObjects = append(r.newObjects, ref)
	}
}

func (r *reach) scanObject(ref uint32) {
	h := &r.store.Heap
	t := r.store.TypeOf(ref)
	if t.Tag != nil {
		r.thrown[t.Tag] = true
	}
	repeats := uint32(1)
	if t.Kind == layout.KindArray {
		repeats = h.Length(ref)
	}
	for _, field := range t.Fields {
		if !field.Type.IsRef() {
			continue
		}
		for i := range repeats {
			r.markRefs(field.Type, uint32(h.Load(ref+field.Offset+i*field.Size, field.Size)))
		}
	}
}
