package stream

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tamarack/tamarack/internal/wasi/abi"
	"github.com/tamarack/tamarack/internal/wasi/iovec"
)

// closeGrace is how long Close waits for an abandoned Write. A writer that is
// merely busy is thus quiet by the time its owner looks at it.
const closeGrace = 50 * time.Millisecond

// An Output is a writer whose writes can be cancelled. It is safe for
// concurrent use, and keeps the bytes of each write together.
type Output struct {
	writer io.Writer
	turn   chan struct{} // a lock that can be waited for in a select; guards the rest

	probe     sync.Once
	host      *hostSink
	buf       []byte
	requests  chan []byte
	results   chan result
	abandoned bool // a result is still to come
}

// NewOutput returns an Output that writes to w, or nowhere if w is nil.
func NewOutput(w io.Writer) *Output {
	if w == nil || w == io.Discard {
		return &Output{}
	}
	return &Output{writer: w, turn: make(chan struct{}, 1)}
}

// Write writes all of bufs, which it may reslice. It returns ECANCELED when
// interrupted. A call that has no Done channel waits in the writer itself.
func (out *Output) Write(stop Interrupt, bufs [][]byte) (int, error) {
	size := iovec.Len(bufs)
	if out.writer == nil || size == 0 {
		return size, nil
	}
	if err := out.lock(stop); err != nil {
		return 0, err
	}
	defer func() { <-out.turn }()
	if out.abandoned {
		if _, err := out.await(stop); out.abandoned {
			return 0, err
		}
	}
	out.probe.Do(func() { out.host = newHostSink(out.writer) })

	total := 0
	for total < size {
		n, err := out.writeSome(stop, bufs)
		total += n
		if err == nil && n == 0 {
			err = io.ErrShortWrite
		}
		if err == nil && total < size && stop.Err() != nil {
			err = abi.ECANCELED
		}
		if err != nil {
			return total, err
		}
		bufs = iovec.Skip(bufs, n)
	}
	return total, nil
}

func (out *Output) lock(stop Interrupt) error {
	select {
	case out.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case out.turn <- struct{}{}:
		return nil
	case <-stop.Done():
	case <-stop.Closed():
	}
	return abi.ECANCELED
}

func (out *Output) writeSome(stop Interrupt, bufs [][]byte) (int, error) {
	if out.host != nil {
		if n := out.host.tryWrite(bufs); n > 0 {
			return n, nil
		}
	}
	out.buf = iovec.Gather(out.buf[:0], bufs, maxChunk)
	if inMemory(out.writer) || stop.Done() == nil {
		return out.writer.Write(out.buf)
	}
	if out.requests == nil {
		out.requests, out.results = make(chan []byte, 1), make(chan result, 1)
		go serveWrites(out.writer, out.requests, out.results)
	}
	out.requests <- out.buf
	return out.await(stop)
}

func inMemory(w io.Writer) bool {
	switch w.(type) {
	case *bytes.Buffer, *strings.Builder:
		return true
	}
	return false
}

func serveWrites(w io.Writer, requests <-chan []byte, results chan<- result) {
	write := w.Write
	for buf := range requests {
		results <- attempt(write, buf)
	}
}

func (out *Output) await(stop Interrupt) (int, error) {
	select {
	case r := <-out.results:
		out.abandoned = false
		return r.unpack()
	case <-stop.Done():
	case <-stop.Closed():
	}
	out.abandoned = true
	return 0, abi.ECANCELED
}

// Close releases the Output, but not its writer. No other call may be under way.
func (out *Output) Close() {
	if out.requests == nil {
		return
	}
	close(out.requests)
	if out.abandoned && out.host == nil {
		select {
		case <-out.results:
		case <-time.After(closeGrace):
		}
	}
}
