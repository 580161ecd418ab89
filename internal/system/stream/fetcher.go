package stream

import (
	"io"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// A fetcher is the source for a reader that may block. Each Read runs on a goroutine
// of its own, and is for no more than the guest has asked. What it brings is this
// guest's or nobody's.
type fetcher struct {
	reader   io.Reader
	pollSize int // how much is read to learn whether there is input
	*inbox

	deadline deadline // nil unless Reads can be recalled
	entry    estate.Entry
	dribbles int // reads that have got nothing but the byte of a poll
}

// An inbox is all that a fetcher's goroutine holds. It does not lead to the reader
// once the Read has begun, so a blocked Read keeps no forgotten guest alive.
type inbox struct {
	signal *Signal
	serve  func()         // the method, bound once so that starting it allocates nothing
	queue  *queue         // nil if the reader has no deadlines
	tether *estate.Tether // of a connection

	mu      sync.Mutex
	reading bool
	next    io.Reader // for the goroutine to take
	buf     []byte    // of the latest Read
	data    []byte    // the undelivered part of buf
	err     error     // a failure or the end of input, which follows data
	mishap  mishap

	// What it takes to end a Read early; see recall.go.
	place    *queue        // held by the Read, unless a recall has taken it over
	recalled bool          // the Read is not to begin
	unqueue  chan struct{} // ends a wait in the queue
	returned chan struct{} // for a recall; closed when the Read returns
	expired  bool          // we are keeping the deadline in the past
	excused  bool          // and did so during this Read, whose failure is thus ours
}

func newFetcher(r io.Reader, signal *Signal, pollSize int) *fetcher {
	box := &inbox{signal: signal}
	box.serve = box.readOnce
	return &fetcher{reader: r, pollSize: pollSize, inbox: box}
}

func (box *inbox) readOnce() {
	var (
		n   int
		err error
		m   mishap
	)
	defer func() { box.publish(n, err, m) }()
	reader, buf := box.begin()
	if reader != nil {
		m.catch(func() { n, err = reader.Read(buf) })
	}
}

// begin waits for the reader's turn. It returns nil if the Read was recalled first.
func (box *inbox) begin() (io.Reader, []byte) {
	place := box.queueUp()
	box.mu.Lock()
	defer box.mu.Unlock()
	reader := box.next
	box.next = nil
	box.place = place
	if box.recalled {
		return nil, nil
	}
	return reader, box.buf
}

func (box *inbox) publish(n int, err error, m mishap) {
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.excused && err != io.EOF {
		err = nil // a lasting failure meets the next Read
	}
	n, box.err = iovec.Checked(box.buf, n, err)
	box.data = box.buf[:n]
	box.mishap = m
	box.reading = false
	if box.place != nil {
		box.place.finish()
		box.place = nil
	}
	if box.returned != nil {
		close(box.returned)
		box.returned = nil
	}
	box.signal.Broadcast()
}

// fetch reports whether there is something to deliver, and otherwise asks for
// up to size bytes. The caller holds mu.
func (f *fetcher) fetch(size int) bool {
	f.mishap.raise()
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
	f.reading, f.recalled, f.excused = true, false, f.expired
	go f.serve()
	return false
}

func (f *fetcher) read(bufs [][]byte) (int, error) { return f.deliver(bufs, false) }

// deliver is read, but if it only peeks, it leaves the bytes for the next.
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
// a byte at a time: once it has shown that habit, the rest of what it asked for is
// read too, for its next read. The caller holds mu.
func (f *fetcher) fetchRest(size int) {
	const habit = 8
	if len(f.buf) != 1 || size == 0 {
		return
	}
	f.dribbles++
	if f.dribbles >= habit {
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

// close drops what the guest has not read, but not a mishap that it has not met.
func (f *fetcher) close() {
	f.entry.Remove()
	f.recall()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.mishap.raise()
}
