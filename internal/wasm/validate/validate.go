package validate

import (
	"context"

	"github.com/tamarack/tamarack/internal/parallel"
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

// A batch is a run of defined functions.
type batch struct{ first, limit int }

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
	checkers := parallel.Workers(len(batches)-1, func() *checker { return newChecker(ctx, env) })
	err := parallel.Among(ctx, checkers, len(batches), func(c *checker, i int) error {
		if err := c.checkFuncs(batches[i].first, batches[i].limit); err != nil {
			return inFunc(err, env.Module.Module, uint32(c.index))
		}
		return nil
	})
	if err != nil {
		return err
	}
	total := &checkers[0].used
	for _, c := range checkers[1:] {
		total.add(&c.used)
	}
	total.fill(&env.Usage)
	return nil
}
