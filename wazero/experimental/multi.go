package experimental

import (
	"context"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero/api"
)

// MultiFunctionListenerFactory combines factories, since a context holds only one. Their
// listeners are called in that order, and each can walk the whole stack.
func MultiFunctionListenerFactory(factories ...FunctionListenerFactory) FunctionListenerFactory {
	return factoryGroup(slices.Clone(factories))
}

type factoryGroup []FunctionListenerFactory

func (g factoryGroup) NewFunctionListener(def api.FunctionDefinition) FunctionListener {
	var members []FunctionListener
	for _, factory := range g {
		if listener := factory.NewFunctionListener(def); listener != nil {
			members = append(members, listener)
		}
	}
	if len(members) == 0 {
		return nil
	}
	if len(members) == 1 {
		return members[0]
	}
	return &listenerGroup{members}
}

// A listenerGroup keeps no state of a call, so calls may be concurrent or nested.
type listenerGroup struct {
	members []FunctionListener
}

var replays = sync.Pool{New: func() any { return new(replay) }}

func (g *listenerGroup) Before(ctx context.Context, mod api.Module, def api.FunctionDefinition, params []uint64, stack StackIterator) {
	frames := replays.Get().(*replay)
	frames.source = stack
	for _, listener := range g.members {
		frames.rewind()
		listener.Before(ctx, mod, def, params, frames)
	}
	frames.forget()
	replays.Put(frames)
}

func (g *listenerGroup) After(ctx context.Context, mod api.Module, def api.FunctionDefinition, results []uint64) {
	for _, listener := range g.members {
		listener.After(ctx, mod, def, results)
	}
}

func (g *listenerGroup) Abort(ctx context.Context, mod api.Module, def api.FunctionDefinition, err error) {
	for _, listener := range g.members {
		listener.Abort(ctx, mod, def, err)
	}
}
