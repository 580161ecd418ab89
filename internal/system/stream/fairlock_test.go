package stream

import (
	"context"
	"runtime"
	"sync"
	"testing"
)

type interrupt struct{ context.Context }

func (interrupt) Closed() <-chan struct{} { return nil }

func TestFairLockExcludesWhileWaitersWithdraw(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var (
		lock    fairLock
		signal  Signal
		holders int
		workers sync.WaitGroup
	)
	for _, ctx := range []context.Context{t.Context(), t.Context(), cancelled, cancelled} {
		workers.Go(func() {
			for range 5000 {
				if !lock.take(interrupt{ctx}, &signal) {
					continue
				}
				holders++
				runtime.Gosched()
				if holders != 1 {
					t.Errorf("%d hold the lock", holders)
				}
				holders--
				lock.unlock()
			}
		})
	}
	workers.Wait()
	if !lock.take(interrupt{cancelled}, &signal) {
		t.Error("the lock was lost")
	}
}
