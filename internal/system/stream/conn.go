package stream

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// connPollSize is how much a poll reads ahead. Nobody but the guest reads its connections.
const connPollSize = 4 << 10

// A Conn is a connection that can be polled, and whose transfers can be cancelled.
// It holds back no output, so closing it loses none. It is safe for concurrent use.
type Conn struct {
	conn   net.Conn
	signal *Signal
	input  *fetcher
	deaf   atomic.Bool // shut down for reading
	closed atomic.Bool
	entry  estate.Entry

	// Writes go to one of these.
	socket *hostSocket
	output *Output
}

func newConn(conn net.Conn, signal *Signal, leftovers *estate.Estate) *Conn {
	c := &Conn{conn: conn, signal: signal, input: newFetcher(conn, signal, connPollSize)}
	c.entry, c.input.tether = leftovers.AddSocket(conn)
	c.socket = newHostSocket(conn, signal)
	if c.socket == nil {
		c.output = NewOutput(conn, signal)
		c.output.guard = newGuard(c.setDeadline, signal)
	}
	return c
}

// setDeadline ends a blocked write. It ends reads too, since a write may be waiting
// for one, as during the handshake of TLS. A connection without deadlines is closed.
func (c *Conn) setDeadline(t time.Time) error {
	if t.IsZero() {
		defer c.input.excuse(false)
	} else {
		c.input.excuse(true)
	}
	err := c.conn.SetDeadline(t)
	if err != nil {
		_ = c.Close() // the write reports the failure
	}
	return err
}

// A Mode says how a transfer is done.
type Mode struct {
	NoWait bool // return EAGAIN rather than wait
	Peek   bool // leave the input for the next read
	Fill   bool // wait for all that was asked for, unless peeking
}

// Read fills bufs, which it may reslice, with some input. It returns 0 at the end
// of input, and ECANCELED when interrupted.
func (c *Conn) Read(stop Interrupt, bufs [][]byte, mode Mode) (int, error) {
	return c.transfer(stop, bufs, mode.NoWait, mode.Fill && !mode.Peek, func(bufs [][]byte) (int, error) {
		if c.deaf.Load() {
			return 0, nil
		}
		return c.input.deliver(bufs, mode.Peek)
	})
}

// Write writes bufs, which it may reslice. Only a socket of the host can do without
// waiting; any other connection takes all of bufs, like an Output.
func (c *Conn) Write(stop Interrupt, bufs [][]byte, mode Mode) (int, error) {
	if c.socket == nil {
		return c.output.Write(stop, bufs)
	}
	return c.transfer(stop, bufs, mode.NoWait, true, c.socket.write)
}

func (c *Conn) transfer(stop Interrupt, bufs [][]byte, noWait, all bool, try func([][]byte) (int, error)) (total int, err error) {
	if noWait {
		return try(bufs)
	}
	for len(bufs) > 0 {
		n, err := c.signal.retry(stop, func() (int, error) { return try(bufs) })
		if total += n; err != nil || n == 0 || !all {
			return total, err
		}
		bufs = iovec.Skip(bufs, n)
	}
	return total, nil
}

// Readable reports whether Read would return at once. If not, the signal sounds
// when that may have changed.
func (c *Conn) Readable() bool { return c.deaf.Load() || c.input.ready() }

// Writable is Readable for a Write that does not wait.
func (c *Conn) Writable() bool { return c.socket == nil || c.socket.writable() }

// CloseRead makes all reads give the end of input.
func (c *Conn) CloseRead() {
	c.deaf.Store(true)
	c.signal.Broadcast()
}

// CloseWrite gives the peer the end of its input.
func (c *Conn) CloseWrite() error {
	if half, ok := c.conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return abi.ENOTSUP
}

// Close closes the connection, which ends any Read that is under way.
func (c *Conn) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	c.entry.Remove()
	return c.conn.Close()
}
