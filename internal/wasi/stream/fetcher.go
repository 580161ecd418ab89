package stream

import (
	"io"
	"sync"

	"github.com/tamarack/tamarack/internal/wasi/abi"
	"github.com/tamarack/tamarack/internal/wasi/iovec"
)

// pollChunk is how much is read to learn whether a reader is ready.
const pollChunk = 4 << 10

// A fetcher is the source for a reader that may block. A goroutine reads on
// request, and no more than was asked for.
type fetcher struct {
	reader   io.Reader
	requests chan []byte
	*backlog
}

// A backlog is input that was asked of a reader and not yet delivered. It does
// not refer to the reader, and may outlive its fetcher.
type backlog struct {
	mu      sync.Mutex
	signal  *Signal
	reading bool
	buf     []byte
	data    []byte // the undelivered part of buf
	end     result // a failure or the end of input, which follows data
}

func newFetcher(r io.Reader, signal *Signal) *fetcher {
	f := &fetcher{reader: r, requests: make(chan []byte, 1), backlog: adoptBacklog(r)}
	f.mu.Lock()
	f.signal = signal
	f.mu.Unlock()
	go f.serve()
	return f
}

func (f *fetcher) serve() {
	read := f.reader.Read
	for buf := range f.requests {
		r := attempt(read, buf)
		f.mu.Lock()
		f.reading, f.data, f.end = false, buf[:r.n], r
		f.signal.broadcast()
		f.mu.Unlock()
	}
}

// fetch reports whether there is something to deliver, and otherwise asks for
// up to size bytes. The caller holds mu.
func (f *fetcher) fetch(size int) bool {
	if len(f.data) > 0 || f.end.err != nil || f.end.panicked != nil {
		return true
	}
	if !f.reading {
		if len(f.buf) < size {
			f.buf = make([]byte, size)
		}
		f.reading = true
		f.requests <- f.buf[:size]
	}
	return false
}

func (f *fetcher) read(bufs [][]byte) (int, error) { return f.deliver(bufs, false) }

// deliver is read, but if it only peeks, it leaves the bytes for the next.
func (f *fetcher) deliver(bufs [][]byte, peek bool) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.fetch(min(iovec.Len(bufs), maxChunk)) {
		return 0, abi.EAGAIN
	}
	if len(f.data) > 0 {
		n := iovec.Scatter(bufs, f.data)
		if !peek {
			f.data = f.data[n:]
		}
		return n, nil
	}
	end := f.end
	f.end = result{}
	if _, err := end.unpack(); err != io.EOF {
		return 0, err
	}
	return 0, nil
}

func (f *fetcher) ready() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fetch(pollChunk)
}

// stop ends the goroutine, once any Read of its has returned.
func (f *fetcher) stop() { close(f.requests) }

// close keeps what the guest was prevented from reading. What it merely left
// unread is dropped, like any program's read-ahead: the reader is then free to
// be reset for another guest, which must not see those bytes.
func (f *fetcher) close() {
	f.stop()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reading || len(f.data) > 0 && f.signal.interrupted.Load() {
		f.signal = new(Signal)
		leaveBacklog(f.reader, f.backlog)
	}
}
