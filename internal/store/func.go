package store

import (
	"slices"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/wasm/canon"
	"github.com/tamarack/tamarack/wasm"
)

// A Func is a function that has a record in its store.
type Func struct {
	Type *canon.Type
	// Instance defines the function or, for a host function, imported it.
	Instance                *Instance
	Index                   uint32 // among Instance's functions
	Ref                     uint32
	ParamSlots, ResultSlots int
	Host                    Host // nil for a guest's function
}

// A Host is the body of a host function. Its slots are as in Machine.Call.
type Host func(c *Caller, slots []uint64) error

// A HostFunc is a host function that belongs to no store yet.
type HostFunc struct {
	Type *canon.Type
	Host Host
}

// ExternType implements Extern.
func (f *Func) ExternType() ExternType { return ExternType{Kind: wasm.ExternFunc, Func: f.Type} }

// Home implements Extern.
func (f *Func) Home() *Store { return f.Instance.Store }

// ExternType implements Extern.
func (f *HostFunc) ExternType() ExternType { return ExternType{Kind: wasm.ExternFunc, Func: f.Type} }

// Home implements Extern.
func (f *HostFunc) Home() *Store { return nil }

// A funcID says whose a record is. Most records only ever sit in a table, and
// never need a Func.
type funcID struct{ instance, index uint32 }

// Record returns the record that a function reference stands for. It is valid
// until the next one is made.
func (s *Store) Record(ref uint32) *layout.FuncRecord { return &s.records[ref/layout.RecordSize] }

// Func returns the function that ref, which is not null, refers to.
func (s *Store) Func(ref uint32) *Func {
	id := s.funcs[ref/layout.RecordSize]
	return s.instances[id.instance].Func(id.index)
}

// Func returns a function of the instance, which may be an import.
func (in *Instance) Func(index uint32) *Func {
	if f := in.funcs[index]; f != nil {
		return f
	}
	return in.newGuestFunc(index)
}

// FuncRef returns the reference to a function of the instance.
func (in *Instance) FuncRef(index uint32) uint32 {
	if in.refs[index] == 0 {
		in.refs[index] = in.newRecord(index, in.Module.Code.Entry(index), in.Type(in.Module.FuncTypes[index]))
	}
	return in.refs[index]
}

// NewFunc gives a host function a reference without an importer. Its Instance
// has an empty module.
func (s *Store) NewFunc(host *HostFunc) *Func {
	if s.hostOnly == nil {
		s.hostOnly = s.newInstance(emptyModule())
	}
	in := s.hostOnly
	f := in.newHostFunc(uint32(len(in.funcs)), host)
	in.funcs, in.refs = append(in.funcs, f), append(in.refs, f.Ref)
	return f
}

func (in *Instance) newGuestFunc(index uint32) *Func {
	in.funcs[index] = in.newFunc(index, in.FuncRef(index), in.Module.Canon[in.Module.FuncTypes[index]], nil)
	return in.funcs[index]
}

func (in *Instance) newHostFunc(index uint32, host *HostFunc) *Func {
	ref := in.newRecord(index, in.Store.Machine.HostEntry(host.Type), in.Store.Define(host.Type))
	return in.newFunc(index, ref, host.Type, host.Host)
}

func (in *Instance) newFunc(index, ref uint32, t *canon.Type, host Host) *Func {
	return &Func{Type: t, Instance: in, Index: index, Ref: ref, ParamSlots: Slots(t.Params), ResultSlots: Slots(t.Results), Host: host}
}

func (in *Instance) newRecord(index uint32, code uint64, t *Type) uint32 {
	s := in.Store
	s.reserveRecords(1)
	ref := uint32(len(s.records)) * layout.RecordSize
	s.records = append(s.records, layout.FuncRecord{
		Code: code, Context: in.Context, Memory: in.context[layout.MemoryBase/8], Type: t.ID, Self: ref,
	})
	s.funcs = append(s.funcs, funcID{in.ID, index})
	return ref
}

func (s *Store) reserveRecords(n int) {
	if len(s.records)+n > cap(s.records) {
		s.records, s.funcs = slices.Grow(s.records, n), slices.Grow(s.funcs, n)
		s.publishAll()
	}
}
