package store

import (
	"cmp"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/sys"
)

// Limits are those of the public API, with nothing left to a default.
type Limits struct {
	Memory, TableElements, Heap, Stack uint64
	StopAtLimit                        bool
}

// The bounds on Limits.Stack.
const (
	MinStack = 16 << 10
	MaxStack = 8 << 20
)

// A Resource is something that has a limit, as a plural noun.
type Resource string

// The resources that a store counts. All of them are memory.
const (
	MemoryBytes   Resource = "bytes of memory"
	TableElements Resource = "table elements"
	LiveInstances Resource = "instances"
)

// A LimitError reports a request for more than a limit allows.
type LimitError struct {
	Resource      Resource
	Limit, Needed uint64
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("too many %s: %d needed, but the limit is %d", e.Resource, e.Needed, e.Limit)
}

// Unwrap returns the error that stands for any lack of memory, if this is one.
func (e *LimitError) Unwrap() error {
	switch e.Resource {
	case MemoryBytes, TableElements, LiveInstances:
		return sys.ErrExhausted
	}
	return nil
}

// A Quota counts a resource up to a limit. A nil one has none. Any goroutine may use it.
type Quota struct {
	Resource Resource
	Limit    uint64
	used     atomic.Uint64
	detached *Quota // counts in this one's place, if set
}

// detach moves the count to an object of its own, and returns that. A quota that is
// a field of a store would keep the store alive for whoever holds it. Nobody may be
// using q meanwhile.
func (q *Quota) detach() *Quota {
	if q.detached == nil {
		q.detached = &Quota{Resource: q.Resource, Limit: q.Limit}
		q.detached.used.Store(q.used.Load())
	}
	return q.detached
}

func (q *Quota) counter() *atomic.Uint64 { return &cmp.Or(q.detached, q).used }

// take counts n more, which is below 1<<63. Its error is a *LimitError.
func (q *Quota) take(n uint64) error {
	for q != nil {
		used := q.counter().Load()
		if n > q.Limit-used {
			return &LimitError{q.Resource, q.Limit, used + n}
		}
		if q.counter().CompareAndSwap(used, used+n) {
			break
		}
	}
	return nil
}

func (q *Quota) give(n uint64) {
	if q != nil {
		q.counter().Add(-n)
	}
}

// An admission is a store's share of a quota of instances, which a store that is
// forgotten gives back too.
type admission struct {
	quota   *Quota
	count   uint64
	cleanup runtime.Cleanup
}

func (a *admission) admit(s *Store) error {
	if err := a.quota.take(1); err != nil || a.quota == nil {
		return err
	}
	a.count++
	a.cleanup.Stop()
	a.cleanup = runtime.AddCleanup(s, a.quota.give, a.count)
	return nil
}

func (a *admission) end() {
	a.cleanup.Stop()
	a.quota.give(a.count)
}
