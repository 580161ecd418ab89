package experimental

import (
	"context"

	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// CloseNotifier learns that a module is being closed.
type CloseNotifier interface {
	// CloseNotify is called once for each module, before its resources are released.
	CloseNotify(ctx context.Context, exitCode uint32)
}

// CloseNotifyFunc makes a [CloseNotifier] of a func.
type CloseNotifyFunc func(ctx context.Context, exitCode uint32)

// CloseNotify calls f.
func (f CloseNotifyFunc) CloseNotify(ctx context.Context, exitCode uint32) { f(ctx, exitCode) }

// WithCloseNotifier returns a context that gives notifier to the modules instantiated with it.
// For a nil notifier it returns ctx.
func WithCloseNotifier(ctx context.Context, notifier CloseNotifier) context.Context {
	if notifier == nil {
		return ctx
	}
	return context.WithValue(ctx, ctxkey.CloseNotifier{}, notifier)
}
