package stream

import (
	"io"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A fetcher is the source for a reader that may block. Each Read runs on a goroutine
// of its own, and is for no more than the guest has asked. The bytes that it returns
// are delivered to this guest or dropped.
//
// At most one Read is under way. Its life is fetch, on the guest's goroutine; then begin,
// the Read itself and publish, on the new goroutine; then deliver, on the guest's again.
type fetcher struct {
	reader   io.Reader
	pollSize int // how much is read to learn whether there is input
	*readState

	deadline        deadline // nil unless Reads can be recalled
	entry           estate.Entry
	singleByteReads int // how often a larger read got only the one byte that a poll fetched
}

// A readState is the part of a fetcher that its goroutine holds. It does not refer to
// the reader once the Read has begun, so a blocked Read keeps no forgotten guest alive.
type readState struct {
	signal *Signal
	serve  func()         // readOnce, bound once so that starting it allocates nothing
	shared *streamLock    // nil if the reader has no deadlines
	tether *estate.Tether // nil unless the reader is a connection that needs one

	mu        sync.Mutex
	reading   bool      // the goroutine is running
	next      io.Reader // the reader, until the goroutine takes it
	buf       []byte    // the buffer of the latest Read
	data      []byte    // the undelivered part of buf
	err       error     // a failure or the end of input, which follows data
	hostPanic hostPanic

	// These fields serve to end a Read early; see recall.go.
	held          *streamLock   // the lock that the Read holds, unless a recall has taken it over
	recalled      bool          // the Read must not begin
	abortWait     chan struct{} // ends the wait for the lock
	returned      chan struct{} // made by a recall, and closed when the Read returns
	writeExpired  bool          // the deadline is being kept in the past to end a Write
	ignoreFailure bool          // this package expired the deadline during this Read
}

func newFetcher(r io.Reader, signal *Signal, pollSize int) *fetcher {
	state := &readState{signal: signal}
	state.serve = state.readOnce
	return &fetcher{reader: r, pollSize: pollSize, readState: state}
}

func (state *readState) readOnce() {
	var (
		n      int
		err    error
		caught hostPanic
	)
	defer func() { state.publish(n, err, caught) }()
	reader, buf := state.begin()
	if reader != nil {
		caught.catch(func() { n, err = reader.Read(buf) })
	}
}

// begin waits for the stream's lock, and returns the reader and the buffer for it.
// It returns nil if the Read was recalled first.
func (state *readState) begin() (io.Reader, []byte) {
	held := state.awaitLock()
	state.mu.Lock()
	defer state.mu.Unlock()
	reader := state.next
	state.next = nil
	state.held = held
	if state.recalled {
		return nil, nil
	}
	return reader, state.buf
}

// publish stores the outcome of a Read, and wakes whoever waits for it.
func (state *readState) publish(n int, err error, caught hostPanic) {
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.ignoreFailure && err != io.EOF {
		err = nil // a failure that was not the deadline's will recur in the next Read
	}
	n, state.err = iovec.CheckCount(state.buf, n, err)
	state.data = state.buf[:n]
	state.hostPanic = caught
	state.reading = false
	if state.held != nil {
		state.held.unlockAndLeave()
		state.held = nil
	}
	if state.returned != nil {
		close(state.returned)
		state.returned = nil
	}
	state.signal.Broadcast()
}

// fetch reports whether there is something to deliver, and otherwise asks for
// up to size bytes. The caller holds mu.
func (f *fetcher) fetch(size int) bool {
	f.hostPanic.raise()
	if len(f.data) > 0 || f.err != nil {
		return true
	}
	if f.reading {
		return false
	}
	if cap(f.buf) < size {
		f.buf = make([]byte, size)
	}
	f.buf = f.buf[:size]
	f.next = f.reader
	f.reading = true
	f.recalled = false
	f.ignoreFailure = f.writeExpired
	go f.serve()
	return false
}

func (f *fetcher) read(bufs [][]byte) (int, error) { return f.deliver(bufs, false) }

// deliver copies fetched bytes to bufs, or returns EAGAIN. With peek, the same bytes
// are delivered again next time.
func (f *fetcher) deliver(bufs [][]byte, peek bool) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	size := min(iovec.Len(bufs), maxChunk)
	if !f.fetch(size) {
		return 0, abi.EAGAIN
	}
	if len(f.data) == 0 {
		return 0, f.takeError()
	}
	n := iovec.Scatter(bufs, f.data)
	if !peek {
		f.data = f.data[n:]
		f.fetchRest(size - n)
	}
	return n, nil
}

// fetchRest keeps a guest that polls before every read from getting all of its input
// a byte at a time. After a few such reads, the rest of what the guest asked for is
// fetched at once, ready for its next read. The caller holds mu.
func (f *fetcher) fetchRest(size int) {
	const readAheadAfter = 8
	if len(f.buf) != 1 || size == 0 {
		return
	}
	f.singleByteReads++
	if f.singleByteReads >= readAheadAfter {
		f.fetch(size)
	}
}

func (f *fetcher) takeError() error {
	err := f.err
	f.err = nil
	if err == io.EOF {
		return nil
	}
	return err
}

func (f *fetcher) ready() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fetch(f.pollSize)
}

// close drops the bytes that the guest has not read. A panic of the reader that the
// guest has not met yet is raised here.
func (f *fetcher) close() {
	f.entry.Remove()
	f.recall()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hostPanic.raise()
}
