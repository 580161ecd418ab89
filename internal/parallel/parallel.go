// Package parallel spreads numbered jobs over the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for each number below n. Each goroutine has a W of its own, which
// starts as zero and is not used again after an error. Jobs start in order, and none
// after one has failed, so the error is that of the first job to have one however they
// were scheduled.
func Each[W any](ctx context.Context, n int, do func(w *W, job int) error) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			w := new(W)
			for job := next.Add(1) - 1; job < int64(n); job = next.Add(1) - 1 {
				if errs[job] = ctx.Err(); errs[job] == nil {
					errs[job] = do(w, int(job))
				}
				if errs[job] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
