package stream

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// An Input is a reader that can be polled, and whose reads can be cancelled
// without the guest losing bytes. It is safe for concurrent use.
type Input struct {
	// ByLine, if set before the first use, makes the size of each read independent
	// of when input arrives.
	ByLine bool
	// Direct, if set before the first use, says that a reader which is not a file of the host
	// is read on the guest's goroutine. It always counts as ready, and cannot be cancelled.
	Direct bool

	reader io.Reader
	signal *Signal
	estate *estate.Estate

	mu     sync.Mutex
	source source // chosen on first use
}

// A source gives input without blocking. When it has none, it arranges for
// the Input's signal to be broadcast once it may have some.
type source interface {
	// read returns EAGAIN when there is nothing yet, and 0 at the end.
	read(bufs [][]byte) (int, error)
	// ready reports whether read would give anything but EAGAIN.
	ready() bool
	// recall ends any Read that is under way, if it can.
	recall()
	close()
}

// NewInput returns an Input that reads r, or nothing if r is nil.
func NewInput(r io.Reader, signal *Signal, estate *estate.Estate) *Input {
	return &Input{reader: r, signal: signal, estate: estate}
}

// Read waits for input and fills bufs with some. It returns 0 at the end of
// input, and ECANCELED when interrupted.
func (in *Input) Read(stop Interrupt, bufs [][]byte) (int, error) {
	n, err := in.signal.retry(stop, func() (int, error) { return in.TryRead(bufs) })
	if err == abi.ECANCELED {
		in.Recall()
	}
	return n, err
}

// TryRead is like Read, but returns EAGAIN rather than wait.
func (in *Input) TryRead(bufs [][]byte) (int, error) {
	if iovec.Len(bufs) == 0 {
		return 0, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.TryReadLocked(bufs)
}

// Lock takes the Input's lock, on behalf of a caller of TryReadLocked.
func (in *Input) Lock() { in.mu.Lock() }

// Unlock undoes Lock.
func (in *Input) Unlock() { in.mu.Unlock() }

// TryReadLocked is TryRead for a caller that has the Input to itself, and bufs that are not empty.
func (in *Input) TryReadLocked(bufs [][]byte) (int, error) {
	return in.open().read(bufs)
}

// Ready reports whether Read would return at once. If not, the signal is
// broadcast when that may have changed.
func (in *Input) Ready() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.open().ready()
}

// Recall ends the Read that is under way in the reader, if that has deadlines. It is
// for a call that was interrupted. Other calls that are waiting start a new Read.
func (in *Input) Recall() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.source != nil {
		in.source.recall()
	}
}

// Close releases the Input, but not its reader. No other call may be under way.
func (in *Input) Close() {
	if in.source != nil {
		in.source.close()
	}
}

func (in *Input) open() source {
	if in.source == nil {
		in.chooseSource()
	}
	return in.source
}

func (in *Input) chooseSource() {
	in.source = in.newSource()
	if in.ByLine {
		in.source = newLineSource(in.source)
	}
}

func (in *Input) newSource() source {
	switch in.reader.(type) {
	case nil:
		return memorySource{strings.NewReader("")}
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		return memorySource{in.reader}
	}
	if host := newHostSource(in.reader, in.signal, in.estate); host != nil {
		return host
	}
	if _, isFile := in.reader.(*os.File); in.Direct && !isFile {
		return &directSource{memorySource: memorySource{in.reader}}
	}
	const pollSize = 1 // the rest is the host's until the guest asks for it
	f := newFetcher(in.reader, in.signal, pollSize)
	f.enableRecall(in.estate)
	return f
}

// A memorySource is a reader that never blocks, and keeps no buffer that it is given.
type memorySource struct{ io.Reader }

func (s memorySource) read(bufs [][]byte) (int, error) {
	return iovec.Each(bufs, func(buf []byte, _ int64) (int, error) { return s.Read(buf) })
}

func (memorySource) ready() bool { return true }
func (memorySource) recall()     {}
func (memorySource) close()      {}

// A directSource is a reader that is treated as if it never blocked.
type directSource struct {
	memorySource
	relay iovec.Relay
}

func (s *directSource) read(bufs [][]byte) (int, error) { return s.relay.ReadOnce(bufs, s.Reader) }
