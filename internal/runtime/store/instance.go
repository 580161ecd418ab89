package store

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// An Instance is a module with its state. Its index spaces count imports first.
type Instance struct {
	Store    *Store
	Module   *Module
	ID       uint32
	Context  uint64 // the address of the context that Module.Layout describes
	Memories []*Memory
	Tables   []*Table
	Globals  []*Global
	Tags     []*Tag
	Owner    any      // the instance as the public API shows it
	Listener Listener // or nil

	closed atomic.Bool
	holds  int         // by other stores; Store.mu guards it
	held   []*Instance // of other stores
	swept  bool        // it is closed, and nothing in the store can reach it any more

	context []uint64
	imports *Imports
	funcs   map[uint32]*Func // made on demand
	// The reference to a function is made on demand, and kept in lateRefs if refs
	// is too short or a snapshot's.
	refs     []uint32
	lateRefs map[uint32]uint32
	types    []*Type // made on demand; a snapshot's are complete
	elems    [][]uint32
	// The active data segments before applied are dropped, and the passive ones in dropped.
	applied uint32
	dropped map[uint32]bool
	origin  origin
	// pristine says that the instance owes nothing to its store or its imports.
	pristine bool
}

// An origin says how much of an instance was made from what earlier ones left.
type origin uint8

const (
	fromScratch   origin = iota
	fromHostBytes        // as from scratch, but its memories start with what an allocator has put there
	fromImages           // its memories start with their data
	fromSnapshot
)

// newInstance adds an instance that has nothing in its index spaces yet.
func (s *Store) newInstance(m *Module, imports *Imports, context []uint64) *Instance {
	in := &Instance{Store: s, Module: m, context: context, imports: imports}
	if s.vacancies != nil && len(s.vacancies.ids) > 0 {
		in.ID = container.Pop(&s.vacancies.ids)
		s.instances[in.ID] = in
	} else {
		in.ID = uint32(len(s.instances))
		s.instances = append(s.instances, in)
	}
	in.Context = raw.Address(&in.context[0])
	in.setWord(layout.InstanceID, uint64(in.ID))
	in.setWord(layout.HostEntry, s.Machine().HostEntry(nil))
	if m.Layout.HasChecks() {
		in.setWord(layout.YieldEntry, s.Machine().YieldEntry())
	}
	s.publish(in)
	return in
}

func (in *Instance) setWord(offset uint32, value uint64) { in.context[offset/8] = value }

func (in *Instance) setHalfWord(offset, value uint32) {
	binary.NativeEndian.PutUint32(raw.Bytes(in.context)[offset:], value)
}

// data returns what is left of a data segment.
func (in *Instance) data(index uint32) []byte {
	def := &in.Module.Datas[index]
	if def.Mode == wasm.Active && index < in.applied || in.dropped[index] {
		return nil
	}
	return def.Bytes
}

func (in *Instance) dropData(index uint32) {
	if in.dropped == nil {
		in.dropped = map[uint32]bool{}
	}
	in.dropped[index] = true
}

// TableFunc returns the function at an index of a table of functions, hidden or not, or nil for null.
func (in *Instance) TableFunc(table uint32, index uint64) (*Func, error) {
	if !in.Module.hides(table) {
		ref, err := in.Tables[table].Get(index)
		if ref == 0 {
			return nil, err
		}
		return in.Store.Func(ref), nil
	}
	hidden := in.Module.HiddenTable
	switch {
	case index >= uint64(len(hidden)):
		return nil, trap.TableOutOfBounds
	case uint64(hidden[index]) >= uint64(len(in.Module.FuncTypes)):
		return nil, nil
	}
	return in.Func(hidden[index]), nil
}
