package store

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// An operand is a value on Store.pinned, the stack on which Go keeps references
// across a collection and evaluates constant expressions.
type operand struct {
	slots          [2]uint64
	vector, traced bool
}

// VisitRoots implements heap.Owner.
func (s *Store) VisitRoots(visit func(ref uint32) uint32) {
	s.Machine().Roots(visit)
	for _, f := range s.parked() {
		f.machine.Roots(visit)
	}
	for i := range s.pinned {
		if p := &s.pinned[i]; p.traced {
			p.slots[0] = uint64(visit(uint32(p.slots[0])))
		}
	}
	for _, g := range s.tracedGlobals {
		g.Cell[0] = uint64(visit(uint32(g.Cell[0])))
	}
	for _, t := range s.tracedTables {
		visitAll(t.Elems, visit)
	}
	for in := range s.Instances() {
		for i, refs := range in.elems {
			if len(refs) > 0 && Traced(canon.Resolve(in.Module.Canon, in.Module.Elems[i].Type)) {
				visitAll(refs, visit)
			}
		}
	}
}

func visitAll(refs []uint32, visit func(uint32) uint32) {
	for i, ref := range refs {
		refs[i] = visit(ref)
	}
}

// Pin keeps a traced reference up to date until the matching Unpin.
func (s *Store) Pin(ref uint32) {
	s.pinned = append(s.pinned, operand{slots: [2]uint64{uint64(ref)}, traced: true})
}

// Unpin returns the reference that was pinned last.
func (s *Store) Unpin() uint32 { return uint32(s.pop().slots[0]) }

func (s *Store) pop() operand { return container.Pop(&s.pinned) }

// pin copies references out of slots, rather than having the collector update
// them in place, since a Machine may show the same slots as roots.
func (s *Store) pin(slots []uint64, traced []uint32) {
	for _, slot := range traced {
		s.Pin(uint32(slots[slot]))
	}
}

func (s *Store) unpin(slots []uint64, traced []uint32) {
	for i := len(traced) - 1; i >= 0; i-- {
		slots[traced[i]] = uint64(s.Unpin())
	}
}

func (s *Store) collectWith(slots []uint64, traced []uint32) {
	s.pin(slots, traced)
	s.Heap.Collect()
	s.unpin(slots, traced)
}
