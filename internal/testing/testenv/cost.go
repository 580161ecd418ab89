package testenv

import (
	"context"
	"runtime"
	"sync/atomic"
)

// Allocated returns the bytes that do allocates, with no buffers left from earlier.
func Allocated(do func()) uint64 {
	runtime.GC()
	runtime.GC() // a sync.Pool outlasts one
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

type countdown struct {
	context.Context
	left atomic.Int64
}

// Countdown returns a context whose Err says that it is cancelled once it has been asked so many times.
func Countdown(questions int64) context.Context {
	c := &countdown{Context: context.Background()}
	c.left.Store(questions)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}
