//go:build !amd64 || race

package sys

import "sync/atomic"

// StoreRelease is p.Store, except that later loads may overtake it.
func StoreRelease(p *atomic.Uint32, value uint32) { p.Store(value) }
