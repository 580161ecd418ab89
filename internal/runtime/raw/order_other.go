//go:build !amd64 || race

package raw

import "sync/atomic"

// StoreRelease is p.Store here.
func StoreRelease(p *atomic.Uintptr, value uintptr) { p.Store(value) }

// Barrier has nothing to make up for here.
func Barrier() {}

// PublishPointer is p.Store here.
func PublishPointer[T any](p *atomic.Pointer[T], value *T) { p.Store(value) }
