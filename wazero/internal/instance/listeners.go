package instance

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/sys"
)

// listenerView implements listen.Runtime.
type listenerView struct{}

var errRestored = errors.New("a snapshot was restored")

func (listenerView) Caller(c *tamarack.Caller) (context.Context, api.Module) {
	return ContextOf(c), Of(c)
}

// Failure returns what Module.explain will, but closes nothing: c's module may not be the one that was called.
func (listenerView) Failure(c *tamarack.Caller, err error) error {
	m := Of(c)
	_, isRestoring := errors.AsType[*restoring](err)
	done := c.CallContext().Err()
	switch {
	case isRestoring:
		return errRestored
	case done != nil && errors.Is(err, done):
		return sys.NewExitError(exitCodeOf(done))
	case !errors.Is(err, tamarack.ErrClosed):
		return failure.OfCall(err, m.template.settings.DebugInfo)
	case m.IsClosed():
		return m.exit.Load()
	}
	return sys.NewExitError(0)
}
