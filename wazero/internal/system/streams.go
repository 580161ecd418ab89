package system

import (
	"io"
	"math/rand"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// fakeSeed chooses the bytes that wazero gives by default.
const fakeSeed = 42

// A fakeRandom gives the same bytes to every module. Seeding takes longer than making an
// instance, so it waits for the first Read.
type fakeRandom struct {
	mu     sync.Mutex
	source *rand.Rand
}

func (r *fakeRandom) Read(buf []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.source == nil {
		r.source = rand.New(rand.NewSource(fakeSeed))
	}
	return r.source.Read(buf)
}

// pollInterval is how long a polledReader may take to notice that its module is closed, in milliseconds.
const pollInterval = 50

// A polledReader reads a standard input that is a sys.Pollable only once that is ready. Tamarack
// calls it on a goroutine of its own, and so learns when the guest's poll should end.
type polledReader struct {
	io.Reader
	sys.Pollable
	closed *atomic.Bool
}

func (r polledReader) Read(buf []byte) (int, error) {
	for !r.closed.Load() {
		// If polling fails, it is left to the Read to wait or to fail.
		if ready, errno := r.Poll(sys.POLLIN, pollInterval); ready || errno != 0 {
			return r.Reader.Read(buf)
		}
	}
	return 0, io.EOF
}
