package stream

import (
	"net"
	"sync"

	"github.com/tamarack/tamarack/internal/wasi/abi"
)

// A Listener is a net.Listener that can be polled, and whose Accept can be
// cancelled. A goroutine accepts one connection on request. It is safe for
// concurrent use.
type Listener struct {
	listener net.Listener
	signal   *Signal

	mu                sync.Mutex
	accepting, closed bool
	outcome           *accepted // not yet delivered
}

type accepted struct {
	conn net.Conn
	result
}

// NewListener returns a Listener that owns l.
func NewListener(l net.Listener, signal *Signal) *Listener {
	return &Listener{listener: l, signal: signal}
}

// Accept returns the next connection, or ECANCELED when interrupted.
func (l *Listener) Accept(stop Interrupt, mode Mode) (conn *Conn, err error) {
	try := func() (int, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !l.request() {
			return 0, abi.EAGAIN
		}
		next := l.outcome
		if l.outcome = nil; next.conn != nil {
			conn = newConn(next.conn, l.signal)
		}
		return next.unpack()
	}
	if mode.NoWait {
		_, err = try()
	} else {
		_, err = l.signal.retry(stop, try)
	}
	return conn, err
}

// Ready reports whether Accept would return at once. If not, the signal sounds
// when that may have changed.
func (l *Listener) Ready() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.request()
}

// request reports whether there is an outcome, and otherwise asks for one. The
// caller holds mu.
func (l *Listener) request() bool {
	if l.outcome == nil && !l.accepting {
		l.accepting = true
		go l.accept()
	}
	return l.outcome != nil
}

func (l *Listener) accept() {
	next := new(accepted)
	next.result = attempt(func([]byte) (int, error) {
		conn, err := l.listener.Accept()
		if err == nil {
			next.conn = conn
		}
		return 0, err
	}, nil)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.accepting, l.outcome = false, next; l.closed {
		l.hangUp()
	}
	l.signal.broadcast()
}

// hangUp closes a connection that the guest has not taken. The caller holds mu.
func (l *Listener) hangUp() {
	if l.outcome != nil && l.outcome.conn != nil {
		_ = l.outcome.conn.Close() // nothing was written to it
	}
	l.outcome = nil
}

// Close closes the listener. No other call may be under way.
func (l *Listener) Close() error {
	l.mu.Lock()
	l.closed = true
	l.hangUp()
	l.mu.Unlock()
	return l.listener.Close()
}
