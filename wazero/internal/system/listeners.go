package system

import (
	"context"
	"net"
	"sync/atomic"
)

type listenersKey struct{}

// listenersUsed spares other programs a search of the context for each instance.
var listenersUsed atomic.Bool

// WithListeners returns a context that makes [New] listen on the given TCP addresses.
func WithListeners(ctx context.Context, addresses []string) context.Context {
	listenersUsed.Store(true)
	return context.WithValue(ctx, listenersKey{}, addresses)
}

// listen opens all the listeners that ctx asks for, or none.
func listen(ctx context.Context) ([]net.Listener, error) {
	if !listenersUsed.Load() {
		return nil, nil
	}
	addresses, _ := ctx.Value(listenersKey{}).([]string)
	var listeners []net.Listener
	for _, address := range addresses {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			closeAll(listeners)
			return nil, err
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close() // it has served nobody
	}
}
