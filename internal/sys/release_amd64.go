//go:build !race

package sys

import (
	"sync/atomic"
	"unsafe"
)

// StoreRelease is p.Store, except that later loads may overtake it. On amd64 that
// is an ordinary store, which saves a locked instruction.
func StoreRelease(p *atomic.Uint32, value uint32) { *(*uint32)(unsafe.Pointer(p)) = value }
