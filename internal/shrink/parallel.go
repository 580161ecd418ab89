package shrink

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// inParallel calls do for each number below n, on all processors. Each has a W of
// its own.
func inParallel[W any](u *unit, n int, do func(w *W, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(u.ctx)
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() error {
			w := new(W)
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if err := cmp.Or(ctx.Err(), do(w, int(i))); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
