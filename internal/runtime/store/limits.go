package store

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/base/pressure"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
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
		return vmem.ErrExhausted
	}
	return nil
}

// A Quota counts a resource up to a limit. A nil one has none. Any goroutine may use it.
type Quota struct {
	Resource Resource
	Limit    uint64
	used     atomic.Uint64
}

// take counts n more, which is below 1<<63. Its error is a *LimitError.
func (q *Quota) take(n uint64) error {
	for q != nil {
		used := q.used.Load()
		if n > q.Limit-used {
			return &LimitError{q.Resource, q.Limit, used + n}
		}
		if q.used.CompareAndSwap(used, used+n) {
			break
		}
	}
	return nil
}

func (q *Quota) give(n uint64) {
	if q != nil {
		q.used.Add(-n)
	}
}

// An admission is a store's share of a quota of instances, which a store that is
// forgotten gives back too.
type admission struct {
	quota   *Quota
	share   *share // nil until the first instance
	cleanup runtime.Cleanup
}

// A share is apart from its store, so that the store's cleanup can have it.
type share struct {
	quota *Quota
	count atomic.Uint64
}

func (a *admission) admit(s *Store) error {
	if a.quota == nil {
		return nil
	}
	err := a.quota.take(1)
	if err != nil {
		pressure.Relieve(func() bool {
			err = a.quota.take(1)
			return err == nil
		})
	}
	if err != nil {
		return err
	}
	if a.share == nil {
		a.share = &share{quota: a.quota}
		a.cleanup = runtime.AddCleanup(s, (*share).giveBackForgotten, a.share)
	}
	a.share.count.Add(1)
	return nil
}

// dismiss undoes one admit.
func (a *admission) dismiss() {
	if a.share != nil {
		a.share.count.Add(^uint64(0))
		a.quota.give(1)
	}
}

func (a *admission) end() {
	if a.share != nil {
		a.cleanup.Stop()
		a.quota.give(a.share.count.Swap(0))
	}
}

func (s *share) giveBackForgotten() {
	s.quota.give(s.count.Swap(0))
	pressure.Found()
}
