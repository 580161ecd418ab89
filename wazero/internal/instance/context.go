package instance

import (
	"context"
	"reflect"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// A callContext is what Tamarack gets in place of the user's context, where that will not do:
// Tamarack would stop the guest once it is done, and by default this API must not. Host functions
// get the user's back.
type callContext struct {
	context.Context // as Tamarack is to see it
	user            context.Context
	snapshotter     *snapshotter // nil unless the call has asked for one
}

// callContext returns the context to give Tamarack for a call with ctx.
func (m *Module) callContext(ctx context.Context) context.Context {
	if ctxkey.SnapshotsUsed.Load() && ctx.Value(ctxkey.SnapshotsEnabled{}) != nil {
		return m.withSnapshotter(ctx)
	}
	if m.template.settings.CloseOnContextDone || ctx.Done() == nil {
		return ctx
	}
	return m.detach(ctx)
}

// detach hides that ctx can be done. A series of calls mostly has one context, and shares the result.
func (m *Module) detach(ctx context.Context) context.Context {
	if last := m.lastContext.Load(); last != nil && last.user == ctx {
		return last
	}
	detached := &callContext{Context: context.WithoutCancel(ctx), user: ctx}
	if reflect.TypeOf(ctx).Kind() == reflect.Pointer { // Comparing any other kind may panic.
		m.lastContext.Store(detached)
	}
	return detached
}

func (m *Module) withSnapshotter(ctx context.Context) context.Context {
	s := new(snapshotter)
	user := context.WithValue(ctx, ctxkey.Snapshotter{}, s)
	if !m.template.settings.CloseOnContextDone {
		ctx = context.WithoutCancel(ctx)
	}
	return &callContext{Context: ctx, user: user, snapshotter: s}
}

// ContextOf returns the context that a host function is to get.
func ContextOf(c *tamarack.Caller) context.Context {
	ctx := c.CallContext()
	wrapper, ok := ctx.(*callContext)
	if !ok {
		return ctx
	}
	if wrapper.snapshotter != nil {
		wrapper.snapshotter.caller = c
	}
	return wrapper.user
}
