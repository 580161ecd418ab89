package store

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A Func is a function that has a record in its store.
type Func struct {
	Type *canon.Type
	// Instance defines the function or, for a host function, imported it.
	Instance                *Instance
	Index                   uint32 // among Instance's functions
	Ref                     uint32
	ParamSlots, ResultSlots int
	Host                    Host       // nil for a guest's function
	Scalar                  ScalarHost // nil unless the HostFunc has one
	Brief                   bool       // as in the HostFunc
}

// A Host is the body of a host function. Its slots are as in Machine.Call. It has the store to
// itself until it calls Caller.Begin, which it must do before the user's code runs.
type Host func(c *Caller, slots []uint64) error

// A ScalarHost is the body of a host function of up to MaxScalars numbers and at most
// one result. It reads args before it does anything else, and only the bits that
// count, so they may be a Machine's own registers.
type ScalarHost func(c *Caller, args []uint64) (uint64, error)

// A HostFunc is a host function that belongs to no store yet.
type HostFunc struct {
	Type   *canon.Type
	Host   Host
	Scalar ScalarHost // optional: a faster way to do the same
	// Brief says that it never waits, so that no signal can cut a system call of its short.
	// A Machine then need not stop the guest's timer for it.
	Brief bool
}

// A Seal, embedded in a public type, gives the packages that can call Unseal the HostFunc
// behind that type, and shows the others nothing.
type Seal struct{ f HostFunc }

func (s *Seal) hostFunc() *HostFunc { return &s.f }

// Unseal returns the HostFunc of a value that embeds a Seal.
func Unseal(sealed interface{ hostFunc() *HostFunc }) *HostFunc { return sealed.hostFunc() }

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
	f := &Func{Instance: in, Index: index}
	switch imported := in.imports.function(index).(type) {
	case *Func:
		return imported
	case *HostFunc:
		f.Type = imported.Type
		f.Host = imported.Host
		f.Scalar = imported.Scalar
		f.Brief = imported.Brief
	default:
		f.Type = in.Module.Canon[in.Module.FuncTypes[index]]
	}
	f.Ref = in.FuncRef(index)
	f.ParamSlots = Slots(f.Type.Params)
	f.ResultSlots = Slots(f.Type.Results)
	if in.funcs == nil {
		in.funcs = map[uint32]*Func{}
	}
	in.funcs[index] = f
	return f
}

// FuncName returns the name and the type of what Func would. Any goroutine may call it.
func (in *Instance) FuncName(index uint32) (FuncName, *canon.Type) {
	switch imported := in.imports.function(index).(type) {
	case *Func:
		return FuncName{Instance: imported.Instance, Index: imported.Index, Via: in}, imported.Type
	case *HostFunc:
		return FuncName{Instance: in, Index: index, Via: in}, imported.Type
	}
	return FuncName{Instance: in, Index: index, Via: in}, in.Module.Canon[in.Module.FuncTypes[index]]
}

// FuncRef returns the reference to a function of the instance.
func (in *Instance) FuncRef(index uint32) uint32 {
	listed := index < uint32(len(in.refs))
	if listed && in.refs[index] != 0 {
		return in.refs[index]
	}
	ref := in.lateRefs[index]
	if ref != 0 {
		return ref
	}
	ref = in.newRecord(index, in.Module.Code.Entry(index), in.Type(in.Module.FuncTypes[index]))
	switch {
	case listed && in.origin != fromSnapshot:
		in.refs[index] = ref
	case in.lateRefs == nil:
		in.lateRefs = map[uint32]uint32{index: ref}
	default:
		in.lateRefs[index] = ref
	}
	return ref
}

// NewFunc gives a host function a reference without an importer. Its Instance
// has an empty module.
func (s *Store) NewFunc(host *HostFunc) *Func {
	if s.hostOnly == nil {
		s.hostOnly = s.newInstance(emptyModule(), new(Imports), make([]uint64, emptyModule().Layout.Size/8))
	}
	in := s.hostOnly
	index := uint32(len(in.refs))
	in.imports.funcs = append(in.imports.funcs, host)
	in.refs = append(in.refs, in.newHostRecord(index, host))
	return in.Func(index)
}

func (in *Instance) newHostRecord(index uint32, host *HostFunc) uint32 {
	return in.newRecord(index, in.Store.Machine().HostEntry(host.Type), in.Store.Define(host.Type))
}

func (in *Instance) newRecord(index uint32, code uint64, t *Type) uint32 {
	s := in.Store
	i := s.takeRecord()
	ref := i * layout.RecordSize
	s.records[i] = layout.FuncRecord{Code: code, Context: in.Context, Memory: in.context[layout.MemoryBase/8], Type: t.ID, Self: ref}
	s.funcs[i] = funcID{in.ID, index}
	return ref
}

// takeRecord returns the index of a record that is not in use.
func (s *Store) takeRecord() uint32 {
	if s.vacancies != nil && len(s.vacancies.records) > 0 {
		return container.Pop(&s.vacancies.records)
	}
	s.reserveRecords(1)
	s.records = append(s.records, layout.FuncRecord{})
	s.funcs = append(s.funcs, funcID{})
	return uint32(len(s.records) - 1)
}

func (s *Store) reserveRecords(n int) {
	if len(s.records)+n > cap(s.records) {
		s.records = slices.Grow(s.records, n)
		s.funcs = slices.Grow(s.funcs, n)
		s.publishAll()
	}
}
