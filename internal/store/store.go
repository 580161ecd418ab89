// Package store holds the state of running modules: instances, with their
// functions, memories, tables, globals and tags, and the heap that they share.
// A Machine runs their code, and leaves the rarer instructions to Perform.
//
// Unless it says otherwise, whatever takes or belongs to a Store may be used only
// between Enter and Leave. A traced reference that Go holds in a variable is
// stale after anything that may allocate, perform or call.
package store

import (
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/heap"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/sys"
	"github.com/tamarack/tamarack/internal/wasm/canon"
)

// Config is what a Store is made with.
type Config struct {
	NewMachine func(*Store) Machine
	Limits     Limits
	// Instances, if not nil, counts the instances of this store and others.
	Instances *Quota
	// Stress collects at every allocation, Perform and call of a host function.
	Stress bool
	// Checked says that all code checks its own accesses, so memories need no guard.
	Checked bool
	// WrapPanic returns what a host function's panic goes on with past some frames.
	WrapPanic func(value any, frames []Frame) any
	// Sampler holds what receives samples, or nil. It may change at any time.
	Sampler *atomic.Pointer[Sampler]
}

// A Store is a set of instances that may link to each other. It keeps alive
// everything whose address is in a context, until Close. If it is never closed,
// each sys.Mapping in it is released once the Store is unreachable.
type Store struct {
	state   atomic.Uint32
	closing atomic.Bool
	Stress  bool
	level   *Caller // of the innermost entry
	Limits  Limits
	Machine Machine
	Heap    heap.Heap
	Owner   any // the store as the public API shows it

	instances []*Instance
	hostOnly  *Instance // imports the host functions that no module does
	records   []layout.FuncRecord
	funcs     []funcID // by record

	descriptors []uint32
	types       []*Type // by heap.TypeIndex
	defined     map[*canon.Type]*Type
	hostType    *Type
	sharesTypes bool // defined is a snapshot's

	memories      []*Memory // each retained once
	tracedTables  []*Table
	tracedGlobals []*Global
	pinned        []operand
	counting      []uint32 // see everySlot

	wrapPanic               func(any, []Frame) any
	sampler                 *atomic.Pointer[Sampler]
	memoryQuota, tableQuota Quota
	admission               admission
	frame                   *frame // if the first instance is a fork

	// Fuel points to what metered code has left, which is negative once it has run
	// out. Native code moves that into its instance's context, and changes this
	// pointer with no write barrier, which is safe since instances keeps each target.
	Fuel      *int64
	firstFuel int64

	checked bool
	checks  Checks

	closed    chan struct{}
	outermost Caller
}

// What stores start with. Having no spare capacity, these are never written.
var (
	nullRecord     [1]layout.FuncRecord
	nullFunc       [1]funcID
	nullDescriptor [minDescriptor]uint32
)

// New returns an empty store.
func New(config Config) *Store {
	s := &Store{
		Stress:      config.Stress,
		Limits:      config.Limits,
		records:     nullRecord[:],
		funcs:       nullFunc[:],
		descriptors: nullDescriptor[:],
		memoryQuota: Quota{Resource: MemoryBytes, Limit: config.Limits.Memory},
		tableQuota:  Quota{Resource: TableElements, Limit: config.Limits.TableElements},
		admission:   admission{quota: config.Instances},
		checked:     config.Checked,
		wrapPanic:   config.WrapPanic,
		sampler:     config.Sampler,
		closed:      make(chan struct{}),
	}
	s.outermost.store, s.level, s.Fuel = s, &s.outermost, &s.firstFuel
	s.Heap.Init(s, config.Limits.Heap, config.Stress)
	s.Machine = config.NewMachine(s)
	return s
}

// Instance returns the instance with the given layout.InstanceID.
func (s *Store) Instance(id uint32) *Instance { return s.instances[id] }

// Instances returns all instances by ID, those that failed to start too.
func (s *Store) Instances() []*Instance { return s.instances }

// HeapMoved implements heap.Owner.
func (s *Store) HeapMoved() { s.publishAll() }

// publishAll tells every context where the store's arrays are now.
func (s *Store) publishAll() {
	for _, in := range s.instances {
		s.publish(in)
	}
}

func (s *Store) publish(in *Instance) {
	in.setWord(layout.FuelHolder, sys.Address(&s.Fuel))
	in.setWord(layout.FuelAddress, in.Context+layout.Fuel)
	in.setWord(layout.FuncRecords, sys.Address(&s.records[0]))
	in.setWord(layout.Descriptors, sys.Address(&s.descriptors[0]))
	in.setWord(layout.HeapBase, s.Heap.Base())
	in.publishChecks()
}

// free gives back all that the store holds. Nothing runs in it, or ever will.
func (s *Store) free() {
	s.Fuel = &s.firstFuel
	s.Machine.Close()
	s.Heap.Close()
	for _, m := range s.memories {
		m.Release()
	}
	s.admission.end()
	s.recycleFrame()
	s.instances, s.hostOnly, s.records, s.funcs = nil, nil, nil, nil
	s.descriptors, s.types, s.defined = nil, nil, nil
	s.memories, s.tracedTables, s.tracedGlobals = nil, nil, nil
}
