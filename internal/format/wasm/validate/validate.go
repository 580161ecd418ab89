package validate

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// batchSize is about how many bytes of code a worker takes at a time: enough to
// pay for a goroutine.
const batchSize = 32 << 10

// Validate checks all of m. Its error is an *Error, a *binary.Error for a
// malformed body, a *budget.Error, or that of ctx. Of several faults it reports the first
// in the declarations, or else the first in the bodies.
func Validate(ctx context.Context, m *wasm.Module) (*Module, error) {
	return Within(ctx, m, budget.DefaultLimit, wasm.AllFeatures)
}

// Within is Validate with another limit on memory, and only some features allowed.
func Within(ctx context.Context, m *wasm.Module, limit budget.Limit, allowed wasm.Features) (*Module, error) {
	env, err := checkDeclarations(ctx, m, allowed)
	if err != nil {
		return nil, err
	}
	if err := checkBodies(ctx, env, limit); err != nil {
		return nil, err
	}
	return env.Module, nil
}

// Declarations checks all of m but its function bodies, and leaves Usage empty.
// It is for a module that has passed Validate before.
func Declarations(m *wasm.Module) (*Module, error) {
	env, err := checkDeclarations(context.Background(), m, wasm.AllFeatures)
	if err != nil {
		return nil, err
	}
	return env.Module, nil
}

// A batch is a run of defined functions, from first up to but excluding limit.
type batch struct{ first, limit int }

// splitIntoBatches divides the functions, in order, into batches of about batchSize bytes.
func splitIntoBatches(funcs []wasm.Func) []batch {
	var batches []batch
	first, size := 0, 0
	for i := range funcs {
		size += len(funcs[i].Body.Code)
		if size >= batchSize || i == len(funcs)-1 {
			batches = append(batches, batch{first: first, limit: i + 1})
			first = i + 1
			size = 0
		}
	}
	return batches
}

// checkBodies checks the function bodies in parallel, and fills in env.Usage. Batches start in
// order and each runs up to its own first fault, so the module's first fault is always found.
func checkBodies(ctx context.Context, env *environment, limit budget.Limit) error {
	env.Summaries = make([]Summary, len(env.Funcs))
	batches := splitIntoBatches(env.Funcs)
	checkers := parallel.Workers(len(batches)-1, func() *exprChecker { return newExprChecker(ctx, env) })
	account := budget.NewAccount(0, 0, limit)
	err := parallel.Among(ctx, checkers, len(batches), func(c *exprChecker, i int) error {
		return c.checkBatch(account, batches[i])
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

// checkBatch checks the functions of b within the account's limit on memory.
func (c *exprChecker) checkBatch(account *budget.Account, b batch) error {
	var fault error
	stopped := c.meter.Run(c.ctx, account, budget.Job{
		Do:     func() { fault = c.checkFuncs(b.first, b.limit) },
		Forget: func() { c.dropBuffers() },
	})
	if tooLarge, ok := errors.AsType[*budget.Error](stopped); ok {
		tooLarge.Func = c.index
	}
	if fault != nil {
		return inFunc(fault, c.Module.Module, uint32(c.index))
	}
	return stopped
}
