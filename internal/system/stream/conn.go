package stream

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// connPollSize is how much a poll reads ahead. Reading ahead takes nothing from the
// host, because only the guest reads its connections.
const connPollSize = 4 << 10

// A Conn is a connection that can be polled, and whose transfers can be cancelled.
// It holds back no output, so closing it loses none. It is safe for concurrent use.
type Conn struct {
	conn         net.Conn
	signal       *Signal
	input        *fetcher
	readShutDown atomic.Bool
	closed       atomic.Bool
	entry        estate.Entry

	// Exactly one of these is set, and takes the writes.
	socket *hostSocket
	output *Output
}

func newConn(conn net.Conn, signal *Signal, leftovers *estate.Estate) *Conn {
	c := &Conn{conn: conn, signal: signal, input: newFetcher(conn, signal, connPollSize)}
	c.entry, c.input.tether = leftovers.AddSocket(conn)
	c.socket = newHostSocket(conn, signal)
	if c.socket == nil {
		c.output = NewOutput(conn, signal)
		c.output.watchdog = newWatchdog(c.setDeadline, signal)
	}
	return c
}

// setDeadline ends a blocked write. It ends reads too, since a write may be waiting
// for one, as during the handshake of TLS. The guest is not told of the failure of
// such a read. A connection without deadlines is closed instead.
func (c *Conn) setDeadline(t time.Time) error {
	if t.IsZero() {
		defer c.input.setWriteExpired(false)
	} else {
		c.input.setWriteExpired(true)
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
	fill := mode.Fill && !mode.Peek
	return c.transfer(stop, bufs, mode.NoWait, fill, func(bufs [][]byte) (int, error) {
		if c.readShutDown.Load() {
			return 0, nil
		}
		return c.input.deliver(bufs, mode.Peek)
	})
}

// Write writes bufs, which it may reslice. NoWait applies only to a socket of the
// host. Any other connection waits until all of bufs is written, like an Output.
func (c *Conn) Write(stop Interrupt, bufs [][]byte, mode Mode) (int, error) {
	if c.socket == nil {
		return c.output.Write(stop, bufs)
	}
	return c.transfer(stop, bufs, mode.NoWait, true, c.socket.write)
}

// transfer repeats try, which must not block, until it has moved some bytes or, if all
// is set, every byte.
func (c *Conn) transfer(stop Interrupt, bufs [][]byte, noWait, all bool, try func([][]byte) (int, error)) (total int, err error) {
	if noWait {
		return try(bufs)
	}
	for len(bufs) > 0 {
		n, err := c.signal.retry(stop, func() (int, error) { return try(bufs) })
		total += n
		if err != nil || n == 0 {
			return total, err
		}
		if !all {
			break
		}
		bufs = iovec.Skip(bufs, n)
	}
	return total, nil
}

// Readable reports whether Read would return at once. If not, the signal is
// broadcast when that may have changed.
func (c *Conn) Readable() bool { return c.readShutDown.Load() || c.input.ready() }

// Writable reports whether Write would not return EAGAIN. If it would, the signal is
// broadcast when that may have changed.
func (c *Conn) Writable() bool { return c.socket == nil || c.socket.writable() }

// CloseRead makes all reads give the end of input.
func (c *Conn) CloseRead() {
	c.readShutDown.Store(true)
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
