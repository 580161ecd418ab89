package tamarack

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/runtime/heap"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Limits bound what the guests in one store can take. A field that is zero has its default.
type Limits struct {
	// Memory bounds the bytes of all memories that are made in the store: 4 GiB by
	// default. Only pages that a guest touches take memory of the host.
	Memory uint64
	// TableElements bounds the elements of all tables, which take four bytes each:
	// 20 million by default. No table has more than 10 million.
	TableElements uint64
	// Heap bounds the bytes of live structs, arrays and exceptions: 1 GiB by default,
	// and at most 4 GiB less 2 MiB. Allocating beyond it is [TrapHeapExhausted].
	// During a collection the process holds a second copy of the live objects.
	Heap uint64
	// Stack bounds the bytes of native stack, from 16 KiB to the default of 8 MiB.
	// Calling beyond it is [TrapStackExhausted]. The interpreter allows about as many
	// calls, and takes up to five times the bytes for them.
	Stack uint64
	// StopAtLimit ends a call with a [*LimitError] when the guest asks for more than
	// Memory or TableElements, or for more threads or descriptors than package wasi
	// grants it. By default the request fails, and the guest goes on.
	StopAtLimit bool
}

// NoLimit is a value for [Limits.Memory] and [Limits.TableElements].
const NoLimit = math.MaxUint64

// MaxHeap is the largest [Limits.Heap].
const MaxHeap = heap.MaxLimit

var defaultLimits = Limits{Memory: 4 << 30, TableElements: 2 * store.MaxTableSize, Heap: 1 << 30, Stack: store.MaxStack}

func (l Limits) or(base Limits) Limits {
	return Limits{
		Memory:        cmp.Or(l.Memory, base.Memory),
		TableElements: cmp.Or(l.TableElements, base.TableElements),
		Heap:          cmp.Or(l.Heap, base.Heap),
		Stack:         cmp.Or(l.Stack, base.Stack),
		StopAtLimit:   l.StopAtLimit || base.StopAtLimit,
	}
}

func (l Limits) check() error {
	if l.Heap > heap.MaxLimit {
		return fmt.Errorf("a heap limit of %d bytes is above the maximum, %d", l.Heap, uint64(heap.MaxLimit))
	}
	if l.Stack < store.MinStack || l.Stack > store.MaxStack {
		return fmt.Errorf("a stack limit of %d bytes is not between %d and %d", l.Stack, store.MinStack, store.MaxStack)
	}
	return nil
}

// A LimitError reports a request for more than the host has allowed. Its fields are
// the Resource, its Limit, and the total that was Needed. For memory, table elements
// and instances it wraps [ErrOutOfMemory].
type LimitError = store.LimitError

// A Resource is what a [LimitError] is about.
type Resource = store.Resource

// The resources, each with the setting that limits it.
const (
	ResourceMemory        Resource = store.MemoryBytes   // Limits.Memory
	ResourceTableElements Resource = store.TableElements // Limits.TableElements
	ResourceInstances     Resource = store.LiveInstances // Config.MaxInstances
	ResourceThreads       Resource = "threads"           // wasi.Config.MaxThreads
	ResourceDescriptors   Resource = "open files"        // wasi.Config.MaxDescriptors
)

func instanceQuota(limit int) *store.Quota {
	if limit == 0 {
		return nil
	}
	return &store.Quota{Resource: ResourceInstances, Limit: uint64(limit)}
}
