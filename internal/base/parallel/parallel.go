// Package parallel spreads numbered jobs over the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each is Among with a worker for each processor, which starts as zero.
func Each[W any](ctx context.Context, jobs int, do func(w *W, job int) error) error {
	return Among(ctx, Workers(jobs, func() *W { return new(W) }), jobs, do)
}

// Workers makes as many workers as are wanted and have a processor, and at least one.
func Workers[W any](wanted int, create func() W) []W {
	workers := make([]W, max(1, min(wanted, runtime.GOMAXPROCS(0))))
	for i := range workers {
		workers[i] = create()
	}
	return workers
}

// Among calls do for each number below jobs. The first worker runs in the caller's
// goroutine, and none is used again after an error. Jobs start in order, and none after
// one has failed, so the error is that of the first job to have one however they were
// scheduled.
func Among[W any](ctx context.Context, workers []W, jobs int, do func(w W, job int) error) error {
	var next atomic.Int64
	errs := make([]error, jobs)
	work := func(w W) {
		for job := next.Add(1) - 1; job < int64(jobs); job = next.Add(1) - 1 {
			if errs[job] = ctx.Err(); errs[job] == nil {
				errs[job] = do(w, int(job))
			}
			if errs[job] != nil {
				next.Store(int64(jobs))
			}
		}
	}
	var others sync.WaitGroup
	for _, w := range workers[1:] {
		others.Go(func() { work(w) })
	}
	work(workers[0])
	others.Wait()
	return cmp.Or(errs...)
}
