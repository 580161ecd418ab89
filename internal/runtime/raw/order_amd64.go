//go:build !race

package raw

import (
	"sync/atomic"
	"unsafe"
)

// StoreRelease is p.Store, except that the caller's later loads may overtake it. On amd64
// that is an ordinary store, which saves a locked instruction. See also Barrier.
func StoreRelease(p *atomic.Uintptr, value uintptr) { *(*uintptr)(unsafe.Pointer(p)) = value }

// Barrier makes up for what StoreRelease leaves out, at the expense of the rarer side. Say
// that one goroutine does StoreRelease(a) and then loads b, and another stores b, calls
// Barrier and then loads a. Then at least one of them sees the other's store.
func Barrier() { fenceAllThreads() }

// PublishPointer is p.Store with the ordering of StoreRelease.
func PublishPointer[T any](p *atomic.Pointer[T], value *T) { *(**T)(unsafe.Pointer(p)) = value }
