package experimental

import (
	"context"

	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// WithCompilationWorkers returns a context that asks for a module to be compiled by that many goroutines.
func WithCompilationWorkers(ctx context.Context, workers int) context.Context {
	return context.WithValue(ctx, ctxkey.Workers{}, workers)
}

// GetCompilationWorkers returns the number given to [WithCompilationWorkers], or 1 if there
// is none or it is less.
func GetCompilationWorkers(ctx context.Context) int {
	asked, ok := ctx.Value(ctxkey.Workers{}).(int)
	if !ok || asked < 1 {
		return 1
	}
	return asked
}
