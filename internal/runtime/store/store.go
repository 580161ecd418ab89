package store

import (
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/raw"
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
	// Concurrent makes a call wait for its turn, rather than fail with ErrBusy; see turn.go.
	Concurrent bool
	// IgnoreCancel makes calls go on when their context is done.
	IgnoreCancel bool
	// WrapPanic returns what a host function's panic goes on with past some frames.
	WrapPanic func(value any, frames []Frame) any
	// Sampler holds what receives samples, or nil. It may change at any time.
	Sampler *atomic.Pointer[Sampler]
}

// A Store is a set of instances that may link to each other. It keeps alive
// everything whose address is in a context, until Close. If it is never closed,
// each vmem.Mapping in it is released once the Store is unreachable.
type Store struct {
	// Who has the store; see entry.go.
	state         atomic.Uintptr
	ignoresCancel bool // never changes, and is here since every call reads it
	alerts        atomic.Uint32
	epoch         atomic.Uint64
	level         *Level                // of the innermost entry
	innermost     atomic.Pointer[Level] // a copy of level, for those who do not have the store
	fiber         *fiber                // that has the store, or that the next call will borrow

	// mu guards changes to fiber and the following, and is held while the state is tidying.
	mu          sync.Mutex
	parking     *parking // nil until a fiber is parked, or a call waits
	pinsGlobals bool     // see Global.Pin
	leftovers   leftovers

	open     atomic.Int64 // the instances that are not closed, and the holds on instances
	listed   atomic.Bool  // by the janitor
	watchers struct {
		sync.Mutex
		channels map[*Instance]chan struct{} // see Closed
	}

	Stress     bool
	Concurrent bool
	Limits     Limits
	Heap       heap.Heap
	Owner      any // the store as the public API shows it

	instances []*Instance // by ID; nil where one has been swept
	hostOnly  *Instance   // imports the host functions that no module does
	hostMade  []Extern    // the tables, memories, globals and tags that no instance defines
	records   []layout.FuncRecord
	funcs     []funcID   // by record
	vacancies *vacancies // nil until an instance is swept

	descriptors []uint32
	types       []*Type // by heap.TypeIndex
	defined     map[*canon.Type]*Type
	hostType    *Type
	sharesTypes bool // defined is a snapshot's

	memories      []*Memory // each retained once
	tables        []*Table
	tracedTables  []*Table
	tracedGlobals []*Global
	pinned        []operand

	newMachine  func(*Store) Machine
	wrapPanic   func(any, []Frame) any
	sampler     *atomic.Pointer[Sampler]
	memoryQuota *Quota // apart, since a shared memory that outlives the store must not keep it alive
	tableQuota  Quota
	admission   admission
	kit         *forkKit // if the first instance is a fork

	// Fuel points to what metered code has left, which is negative once it has run
	// out. Native code moves that into its instance's context, and changes this
	// pointer with no write barrier, which is safe because the field instances keeps each context alive.
	Fuel      *int64
	firstFuel int64

	checked bool

	// Most stores have one of each, which then takes no allocation.
	firstFiber    fiber
	firstInstance [1]*Instance
	firstMemory   [1]*Memory
}

// What stores start with. Having no spare capacity, these are never written.
var (
	nullRecord     [1]layout.FuncRecord
	nullFunc       [1]funcID
	nullDescriptor [minDescriptor]uint32
)

// Init makes the zero Store an empty one. It must not be copied after that.
func (s *Store) Init(config Config) {
	s.Stress = config.Stress
	s.Concurrent = config.Concurrent
	s.ignoresCancel = config.IgnoreCancel
	s.Limits = config.Limits
	s.checked = config.Checked
	s.newMachine = config.NewMachine
	s.wrapPanic = config.WrapPanic
	s.sampler = config.Sampler
	s.records = nullRecord[:]
	s.funcs = nullFunc[:]
	s.descriptors = nullDescriptor[:]
	s.memoryQuota = &Quota{Resource: MemoryBytes, Limit: config.Limits.Memory}
	s.tableQuota.Resource, s.tableQuota.Limit = TableElements, config.Limits.TableElements
	s.admission.quota = config.Instances
	s.Fuel = &s.firstFuel
	s.instances, s.memories = s.firstInstance[:0], s.firstMemory[:0]
	s.Heap.Init(s, config.Limits.Heap, config.Stress)
	s.fiber = s.initFiber(&s.firstFiber)
	s.setLevel(&s.fiber.outermost)
}

func (s *Store) setLevel(l *Level) {
	s.level = l
	raw.PublishPointer(&s.innermost, l)
}

// Instance returns the instance with the given layout.InstanceID.
func (s *Store) Instance(id uint32) *Instance { return s.instances[id] }

// HeapMoved implements heap.Owner.
func (s *Store) HeapMoved() {
	s.publishAll()
	if s.Heap.MayHoard() {
		s.NeedRest()
	}
}

// publishAll tells every context where the store's arrays are now.
func (s *Store) publishAll() {
	for in := range s.Instances() {
		s.publish(in)
	}
}

func (s *Store) publish(in *Instance) {
	in.setWord(layout.FuelHolder, raw.Address(&s.Fuel))
	in.setWord(layout.FuelAddress, in.Context+layout.Fuel)
	in.setWord(layout.FuncRecords, raw.Address(&s.records[0]))
	in.setWord(layout.Descriptors, raw.Address(&s.descriptors[0]))
	in.setWord(layout.HeapBase, s.Heap.Base())
}
