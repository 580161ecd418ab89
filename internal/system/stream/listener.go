package stream

import (
	"net"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
)

// A Listener is a net.Listener that can be polled, and whose Accept can be
// cancelled. A goroutine accepts one connection on request. It is safe for
// concurrent use.
type Listener struct {
	listener net.Listener
	estate   *estate.Estate
	entry    estate.Entry
	*acceptState
}

// An acceptState is the part of a Listener that its goroutine holds. It refers to the
// listener only through the tether, so a blocked Accept keeps no forgotten guest alive.
type acceptState struct {
	signal *Signal
	tether *estate.Tether

	mu                sync.Mutex
	accepting, closed bool
	outcome           *accepted // not yet delivered
}

type accepted struct {
	conn      net.Conn
	err       error
	hostPanic hostPanic
}

// NewListener returns a Listener that owns l.
func NewListener(l net.Listener, signal *Signal, leftovers *estate.Estate) *Listener {
	entry, tether := leftovers.AddSocket(l)
	return &Listener{listener: l, estate: leftovers, entry: entry, acceptState: &acceptState{signal: signal, tether: tether}}
}

// Accept returns the next connection, or ECANCELED when interrupted.
func (l *Listener) Accept(stop Interrupt, mode Mode) (*Conn, error) {
	conn, err := l.next(stop, mode)
	if estate.IsShortage(err) {
		err = estate.Retry(err, func() error {
			conn, err = l.next(stop, mode)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return newConn(conn, l.signal, l.estate), nil
}

func (l *Listener) next(stop Interrupt, mode Mode) (conn net.Conn, err error) {
	try := func() (int, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !l.request() {
			return 0, abi.EAGAIN
		}
		next := l.outcome
		l.outcome = nil
		conn = next.conn
		return 0, next.err
	}
	if mode.NoWait {
		_, err = try()
	} else {
		_, err = l.signal.retry(stop, try)
	}
	return conn, err
}

// Ready reports whether Accept would return at once. If not, the signal is
// broadcast when that may have changed.
func (l *Listener) Ready() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.request()
}

// request reports whether there is an outcome, and otherwise asks for one. The
// caller holds mu.
func (l *Listener) request() bool {
	next := l.outcome
	if next != nil && next.hostPanic.happened {
		l.outcome = nil
		next.hostPanic.raise()
	}
	if next == nil && !l.accepting {
		l.accepting = true
		go l.accept(l.listener)
	}
	return next != nil
}

func (l *acceptState) accept(listener net.Listener) {
	next := new(accepted)
	defer l.publish(next)
	next.hostPanic.catch(func() {
		conn, err := listener.Accept()
		switch {
		case err != nil:
			next.err = err
		case conn == nil:
			next.err = abi.ECONNABORTED
		default:
			next.conn = conn
		}
	})
}

func (l *acceptState) publish(next *accepted) {
	l.mu.Lock()
	closed := l.closed
	l.accepting = false
	if !closed {
		l.outcome = next
	}
	l.mu.Unlock()
	l.signal.Broadcast()
	if closed {
		var dropped hostPanic // no caller is left to raise a panic in
		dropped.catch(next.hangUp)
	}
}

// hangUp closes a connection that the guest has not taken.
func (a *accepted) hangUp() {
	if a != nil && a.conn != nil {
		_ = a.conn.Close() // nothing was written to it
	}
}

// Close closes the listener. No other call may be under way.
func (l *Listener) Close() error {
	l.mu.Lock()
	waiting := l.outcome
	wasClosed := l.closed
	l.outcome = nil
	l.closed = true
	l.mu.Unlock()
	if !wasClosed {
		l.entry.Remove()
	}
	if waiting != nil {
		defer waiting.hostPanic.raise() // of an Accept that only a poll has seen
	}
	defer waiting.hangUp()
	return l.listener.Close()
}
