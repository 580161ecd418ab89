package store

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/sys"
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
	Owner    any // the instance as the public API shows it
	// MachineState is for the store's Machine to use as it likes.
	MachineState any

	context []uint64
	funcs   []*Func  // made on demand
	refs    []uint32 // by function, made on demand
	types   []*Type  // made on demand
	elems   [][]uint32
	dropped []bool // by data segment
}

// newInstance adds an instance that has nothing in its index spaces yet.
func (s *Store) newInstance(m *Module) *Instance {
	in := &Instance{
		Store:   s,
		Module:  m,
		ID:      uint32(len(s.instances)),
		context: make([]uint64, m.Layout.Size/8),
		funcs:   make([]*Func, len(m.FuncTypes)),
		refs:    make([]uint32, len(m.FuncTypes)),
		types:   make([]*Type, len(m.Types)),
		elems:   make([][]uint32, len(m.Elems)),
		dropped: make([]bool, len(m.Datas)),
	}
	in.Context = sys.Address(&in.context[0])
	in.setWord(layout.InstanceID, uint64(in.ID))
	in.setWord(layout.HostEntry, s.Machine.HostEntry(nil))
	s.instances = append(s.instances, in)
	s.publish(in)
	return in
}

func (in *Instance) setWord(offset uint32, value uint64) { in.context[offset/8] = value }

func (in *Instance) setHalfWord(offset, value uint32) {
	binary.NativeEndian.PutUint32(sys.Bytes(in.context)[offset:], value)
}

// data returns what is left of a data segment.
func (in *Instance) data(index uint32) []byte {
	if in.dropped[index] {
		return nil
	}
	return in.Module.Datas[index].Bytes
}
