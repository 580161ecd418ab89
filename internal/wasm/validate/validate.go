package validate

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/wasm"
)

// batchSize is about how many bytes of code a worker takes at a time: enough to
// pay for a goroutine.
const batchSize = 32 << 10

// Validate checks all of m. Its error is an *Error, a *binary.Error for a
// malformed body, or that of ctx. Of several faults it reports the first in the
// declarations, or else the first in the bodies.
func Validate(ctx context.Context, m *wasm.Module) (*Module, error) {
	env, err := declare(ctx, m)
	if err != nil {
		return nil, err
	}
	if err := checkBodies(ctx, env); err != nil {
		return nil, err
	}
	return env.Module, nil
}

// Declarations checks all of m but its function bodies, and leaves Usage empty.
// It is for a module that has passed Validate before.
func Declarations(m *wasm.Module) (*Module, error) {
	env, err := declare(context.Background(), m)
	if err != nil {
		return nil, err
	}
	return env.Module, nil
}

// A batch is a run of defined functions and the first fault among them.
type batch struct {
	first, limit int
	err          error
	culprit      int // the index of the function with that fault
}

func split(funcs []wasm.Func) []batch {
	var batches []batch
	first, size := 0, 0
	for i := range funcs {
		if size += len(funcs[i].Body.Code); size >= batchSize || i == len(funcs)-1 {
			batches = append(batches, batch{first: first, limit: i + 1})
			first, size = i+1, 0
		}
	}
	return batches
}

// checkBodies hands out batches in order, and a batch once begun runs up to its
// own first fault, so the first fault of the module is always found.
func checkBodies(ctx context.Context, env *environment) error {
	env.Summaries = make([]Summary, len(env.Funcs))
	batches := split(env.Funcs)
	var next atomic.Int64
	work := func(c *checker) {
		for i := next.Add(1) - 1; i < int64(len(batches)); i = next.Add(1) - 1 {
			b := &batches[i]
			if b.err = c.checkFuncs(b.first, b.limit); b.err != nil {
				b.culprit = c.index
				next.Store(int64(len(batches)))
			}
		}
	}

	checkers := make([]*checker, max(1, min(runtime.GOMAXPROCS(0), len(batches)-1)))
	var workers sync.WaitGroup
	for i := range checkers {
		c := newChecker(ctx, env)
		checkers[i] = c
		if i < len(checkers)-1 {
			workers.Go(func() { work(c) })
		} else {
			work(c)
		}
	}
	workers.Wait()

	for _, b := range batches {
		if b.err != nil {
			return inFunc(b.err, env.Module.Module, uint32(b.culprit))
		}
	}
	total := &checkers[0].used
	for _, c := range checkers[1:] {
		total.add(&c.used)
	}
	total.fill(&env.Usage)
	return nil
}
