package instance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/ctxkey"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/internal/sealed"
	"github.com/tetratelabs/wazero/sys"
)

// A function implements api.Function. Unlike the interface's contract, it is safe for concurrent use.
type function struct {
	sealed.Type
	module *Module // that it was got from
	inner  *tamarack.Func
	shape
	room atomic.Pointer[resultRoom] // nil until the first Call
}

// A shape counts the slots of a function type. A vector takes two.
type shape struct{ params, results, slots int }

func (m *Module) newFunction(inner *tamarack.Func) *function {
	return &function{module: m, inner: inner, shape: m.template.code.shapeOf(inner.Type().Func)}
}

func (c *Code) shapeOf(t tamarack.DefType) shape {
	if known, ok := c.shapes.Load(t); ok {
		return known.(shape)
	}
	s := shape{params: countSlots(t.Params()), results: countSlots(t.Results())}
	s.slots = max(s.params, s.results)
	c.shapes.Store(t, s)
	return s
}

func countSlots(types []tamarack.ValType) int {
	slots := len(types)
	for _, t := range types {
		if t == tamarack.V128 {
			slots++
		}
	}
	return slots
}

func (f *function) Definition() api.FunctionDefinition {
	owner, _ := moduleKey.Lookup(f.inner.Instance())
	index := f.inner.Index()
	if hosts := owner.link.hostFuncs; int(index) < len(hosts) && hosts[index] != nil {
		return hosts[index].definition()
	}
	return owner.template.Definitions.Func(index)
}

func (f *function) Call(ctx context.Context, params ...uint64) ([]uint64, error) {
	if len(params) != f.params {
		return nil, fmt.Errorf("expected %d params, but passed %d", f.params, len(params))
	}
	stack := f.newStack()
	for i, param := range params { //nolint:staticcheck // copy is slower for a word or two
		stack[i] = param
	}
	if err := f.CallWithStack(ctx, stack); err != nil {
		return nil, err
	}
	return stack[:f.results], nil
}

func (f *function) CallWithStack(ctx context.Context, stack []uint64) error {
	if len(stack) < f.slots || ctxkey.SnapshotsUsed.Load() {
		return f.callRarely(ctx, stack)
	}
	err := f.inner.CallRaw(ctx, stack)
	if err == nil && !f.module.IsClosed() {
		return nil
	}
	return f.module.explain(ctx, err)
}

// callRarely has the cases that would make CallWithStack spill more of its variables.
func (f *function) callRarely(ctx context.Context, stack []uint64) error {
	if len(stack) < f.slots {
		return fmt.Errorf("need %d params, but stack size is %d", f.slots, len(stack))
	}
	err := f.inner.CallRaw(withSnapshotter(ctx), stack)
	if err == nil && !f.module.IsClosed() {
		return nil
	}
	return f.module.explain(ctx, err)
}

// explain returns the error of a call with ctx that has failed with err, or whose module is closed.
func (m *Module) explain(ctx context.Context, err error) error {
	if restore, ok := errors.AsType[*restoring](err); ok {
		panic(restore) // It is for a call further out.
	}
	settings := &m.template.settings
	var done error
	if settings.CloseOnContextDone {
		done = ctx.Err()
	}
	if done != nil {
		_ = m.CloseWithExitCode(ctx, exitCodeOf(done)) // The call's error matters more.
	}
	wasStopped := err == nil || errors.Is(err, tamarack.ErrClosed) || done != nil && errors.Is(err, done)
	switch {
	case !wasStopped:
		return failure.OfCall(err, settings.DebugInfo)
	case m.IsClosed():
		return m.exit.Load()
	}
	return sys.NewExitError(0) // A module that is waiting for this call has been closed.
}

func exitCodeOf(done error) uint32 {
	if errors.Is(done, context.DeadlineExceeded) {
		return sys.ExitCodeDeadlineExceeded
	}
	return sys.ExitCodeContextCanceled
}

// LookupFunction returns the function that call_indirect would call, and panics where that would trap.
func (m *Module) LookupFunction(table, element uint32, params, results []api.ValueType) api.Function {
	if m.instance == nil {
		panic(noTable)
	}
	inner, err := m.instance.TableFunc(context.Background(), table, uint64(element))
	_, isBeyond := err.(*tamarack.Trap)
	switch {
	case errors.Is(err, tamarack.ErrClosed):
		panic(m.explain(context.Background(), err))
	case err != nil && !isBeyond:
		panic(noTable)
	case inner == nil:
		panic(failure.Trap(tamarack.TrapUndefinedElement))
	}
	t := inner.Type().Func
	hasCode := func(t tamarack.ValType, code api.ValueType) bool { return definition.ValueType(t) == code }
	if !slices.EqualFunc(t.Params(), params, hasCode) || !slices.EqualFunc(t.Results(), results, hasCode) {
		panic(failure.Trap(tamarack.TrapIndirectCallType))
	}
	return m.newFunction(inner)
}

const noTable = "table index out of range"
