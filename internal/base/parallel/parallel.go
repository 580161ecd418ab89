// Package parallel spreads numbered jobs over the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for each number below jobs, as Among does. It has up to one worker for each
// processor, and the state of each starts as the zero W.
func Each[W any](ctx context.Context, jobs int, do func(w *W, job int) error) error {
	return Among(ctx, Workers(jobs, func() *W { return new(W) }), jobs, do)
}

// Workers creates the wanted number of workers, but at least one and at most one for each processor.
func Workers[W any](wanted int, create func() W) []W {
	workers := make([]W, max(1, min(wanted, runtime.GOMAXPROCS(0))))
	for i := range workers {
		workers[i] = create()
	}
	return workers
}

// Among calls do for each number below jobs, with one goroutine for each worker. The first worker
// runs in the caller's goroutine. Jobs start in order, and none starts after one has failed, so
// the error is that of the lowest job that fails, however they were scheduled. A worker whose job
// has failed is not used again.
func Among[W any](ctx context.Context, workers []W, jobs int, do func(w W, job int) error) error {
	var started atomic.Int64
	errs := make([]error, jobs)
	work := func(w W) {
		for {
			job := started.Add(1) - 1
			if job >= int64(jobs) {
				return
			}
			err := ctx.Err()
			if err == nil {
				err = do(w, int(job))
			}
			if err != nil {
				errs[job] = err
				started.Store(int64(jobs)) // leaves no job for any worker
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
