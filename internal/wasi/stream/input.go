package stream

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/wasi/iovec"
)

// An Input is a reader that can be polled, and whose reads can be cancelled
// without losing bytes. It is safe for concurrent use.
type Input struct {
	reader io.Reader
	signal *Signal

	mu     sync.Mutex
	source source // chosen on first use
}

// A source gives input without blocking. When it has none, it arranges for
// the Input's signal to sound once it may have some.
type source interface {
	// read returns EAGAIN when there is nothing yet, and 0 at the end.
	read(bufs [][]byte) (int, error)
	// ready reports whether read would give anything but EAGAIN.
	ready() bool
	close()
}

// NewInput returns an Input that reads r, or nothing if r is nil.
func NewInput(r io.Reader, signal *Signal) *Input {
	return &Input{reader: r, signal: signal}
}

// Read waits for input and fills bufs with some. It returns 0 at the end of
// input, and ECANCELED when interrupted.
func (in *Input) Read(stop Interrupt, bufs [][]byte) (int, error) {
	return in.signal.retry(stop, func() (int, error) { return in.TryRead(bufs) })
}

// TryRead is like Read, but returns EAGAIN rather than wait.
func (in *Input) TryRead(bufs [][]byte) (int, error) {
	if iovec.Len(bufs) == 0 {
		return 0, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.open().read(bufs)
}

// Ready reports whether Read would return at once. If not, the signal sounds
// when that may have changed.
func (in *Input) Ready() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.open().ready()
}

// Close releases the Input, but not its reader. No other call may be under way.
func (in *Input) Close() {
	if in.source != nil {
		in.source.close()
	}
}

func (in *Input) open() source {
	if in.source != nil {
		return in.source
	}
	switch in.reader.(type) {
	case nil:
		in.source = memorySource{strings.NewReader("")}
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		in.source = memorySource{in.reader}
	default:
		if in.source = newHostSource(in.reader, in.signal); in.source == nil {
			in.source = newFetcher(in.reader, in.signal)
		}
	}
	return in.source
}

// A memorySource is a reader that never blocks.
type memorySource struct{ io.Reader }

func (s memorySource) read(bufs [][]byte) (int, error) {
	return iovec.Each(bufs, func(buf []byte, _ int64) (int, error) { return s.Read(buf) })
}

func (memorySource) ready() bool { return true }
func (memorySource) close()      {}
