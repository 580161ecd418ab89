package stream

import (
	"bytes"
	"io"
	"reflect"
	"strings"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// An Output is a writer whose writes can be cancelled, if it has deadlines or is a
// file of the host. It is safe for concurrent use, and keeps the bytes of each write
// together. Between writes it holds nothing that needs releasing.
type Output struct {
	writer  io.Writer // nil to discard
	signal  *Signal
	lock    *fairLock // guards the fields below; ownLock, or that of an Output to the same writer
	ownLock fairLock

	examined bool        // the next three fields have been set
	host     *hostSink   // nil unless the writer is a file of the host
	watchdog *watchdog   // nil unless it has deadlines
	shared   *streamLock // nil unless other guests may be affected by those deadlines
	buf      []byte
}

var nowhere Output

// NewOutput returns an Output that writes to w, or nowhere if w is nil.
func NewOutput(w io.Writer, signal *Signal) *Output {
	if discards(w) {
		return &nowhere
	}
	out := &Output{writer: w, signal: signal}
	out.lock = &out.ownLock
	return out
}

func discards(w io.Writer) bool { return w == nil || w == io.Discard }

// NewOutputs returns an Output for each writer. If the two may be the same, they are
// never written at once.
func NewOutputs(a, b io.Writer, signal *Signal) (*Output, *Output) {
	first := NewOutput(a, signal)
	switch {
	case discards(b) || reflect.TypeOf(a) != reflect.TypeOf(b):
		return first, NewOutput(b, signal)
	case !reflect.ValueOf(a).Comparable(): // there is no telling, so they share a lock
		return first, &Output{writer: b, signal: signal, lock: first.lock}
	case a == b:
		return first, first
	}
	return first, NewOutput(b, signal)
}

// Write writes all of bufs, which it may reslice. It returns ECANCELED when
// interrupted, but never before the writer has returned.
func (out *Output) Write(stop Interrupt, bufs [][]byte) (int, error) {
	size := iovec.Len(bufs)
	if out.writer == nil || size == 0 {
		return size, nil
	}
	if !out.lock.take(stop, out.signal) {
		return 0, abi.ECANCELED
	}
	defer out.lock.unlock()
	return out.WriteLocked(stop, bufs)
}

// Lock takes the Output's lock, on behalf of a caller of WriteLocked. It cannot be interrupted.
func (out *Output) Lock() {
	if out.writer != nil {
		<-out.lock.request()
	}
}

// Unlock undoes Lock.
func (out *Output) Unlock() {
	if out.writer != nil {
		out.lock.unlock()
	}
}

// WriteLocked is Write for a caller that has the Output to itself, and bufs that are not empty.
func (out *Output) WriteLocked(stop Interrupt, bufs [][]byte) (int, error) {
	size := iovec.Len(bufs)
	if out.writer == nil {
		return size, nil
	}
	if out.signal.shut.Load() {
		return 0, abi.ECANCELED
	}
	if !out.examined {
		out.examine()
	}

	total := 0
	for {
		n, err := out.writeSome(stop, bufs)
		total += n
		switch {
		case total == size && err == nil:
			return total, nil
		case out.signal.Interrupted(stop):
			return total, abi.ECANCELED
		case err != nil:
			return total, err
		case n == 0:
			return total, io.ErrShortWrite
		}
		bufs = iovec.Skip(bufs, n)
	}
}

// examine finds out, at the first write, how a blocked one can be ended.
func (out *Output) examine() {
	out.examined = true
	if out.watchdog != nil || inMemory(out.writer) {
		return
	}
	out.host = newHostSink(out.writer)
	if holder, found := findWrapped[writeDeadliner](out.writer); found {
		out.watchdog = newWatchdog(writeDeadline(holder), out.signal)
		out.shared = newStreamLock(identify(writeSeed, holder))
	}
}

func inMemory(w io.Writer) bool {
	switch w.(type) {
	case *bytes.Buffer, *strings.Builder:
		return true
	}
	return false
}

// writeSome writes a part of bufs in the cheapest way that the writer allows.
func (out *Output) writeSome(stop Interrupt, bufs [][]byte) (int, error) {
	if out.host != nil {
		if n := out.host.tryWrite(bufs); n > 0 {
			return n, nil
		}
	}
	if out.watchdog != nil {
		return out.writeGuarded(stop, bufs)
	}
	buf := out.gather(bufs, maxChunk)
	n, err := out.writer.Write(buf)
	return iovec.CheckCount(buf, n, err)
}

// gather copies the start of bufs to the Output's own buffer.
func (out *Output) gather(bufs [][]byte, limit int) []byte {
	out.buf = iovec.Gather(out.buf[:0], bufs, limit)
	return out.buf
}

// writeGuarded is writeSome for a writer with deadlines, by which the write can be cancelled.
func (out *Output) writeGuarded(stop Interrupt, bufs [][]byte) (int, error) {
	if out.shared != nil {
		shared := out.shared.join()
		defer shared.leave()
		if !shared.take(stop, out.signal) {
			return 0, abi.ECANCELED
		}
		defer shared.unlock()
	}
	limit := maxChunk
	if out.host != nil && out.host.blocksInKernel() {
		n, err := out.host.writeWhenReady(stop, out.signal, bufs)
		if n > 0 || err != nil {
			return n, err
		}
		limit = pipeRoom
	}
	buf := out.gather(bufs, limit)
	n, err := out.watchdog.write(stop, out.writer, buf)
	return iovec.CheckCount(buf, n, err)
}
