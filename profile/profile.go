// Package profile records where WebAssembly code spends CPU time, and writes the result
// in the format that "go tool pprof" reads.
//
// Call [Start] on an engine, run the guests, and call [Recording.Stop] with a file. The
// profile names the guests' functions, and has their source lines if the modules contain
// debug information.
package profile

import (
	"cmp"
	"encoding/binary"
	"io"
	"sync"
	"time"

	"github.com/tamarack/tamarack"
)

// A Recording collects samples from all guests of one engine. Its size grows with the
// number of different call stacks that it sees, and it keeps their modules from being
// garbage collected.
type Recording struct {
	stop    func()
	started time.Time

	mu      sync.Mutex
	stopped bool
	places  []place
	ids     map[place]uint64         // each one more than the index in places
	byKey   map[string]*stackProfile // by the encoded ids of a stack
	stacks  []*stackProfile          // in the order in which they were first seen
}

// A place is an entry of a call stack: either a guest's frame, or the name of work that
// the host did for the guest.
type place struct {
	frame tamarack.Frame
	host  string
}

// A stackProfile is the time spent under one call stack.
type stackProfile struct {
	ids []uint64 // of its places, innermost first
	cpu time.Duration
}

// Start begins to sample the engine's guests, including those that are already running.
// It fails if the engine is already being profiled. Sampling needs native code and signals,
// so it also fails with the interpreter and in checked mode.
func Start(engine *tamarack.Engine) (*Recording, error) {
	r := &Recording{started: time.Now(), ids: map[place]uint64{}, byKey: map[string]*stackProfile{}}
	stop, err := engine.Sample(r.add)
	if err != nil {
		return nil, err
	}
	r.stop = stop
	return r, nil
}

// add records a sample. A guest waits for it, so looking up names and lines is left to Stop.
func (r *Recording) add(sample tamarack.Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	var ids []uint64
	if sample.Host != "" || len(sample.Stack) == 0 {
		ids = append(ids, r.id(place{host: cmp.Or(sample.Host, "(unknown)")}))
	}
	for _, frame := range sample.Stack {
		ids = append(ids, r.id(place{frame: frame}))
	}
	r.stackOf(ids).cpu += sample.CPU
}

func (r *Recording) stackOf(ids []uint64) *stackProfile {
	var key []byte
	for _, id := range ids {
		key = binary.AppendUvarint(key, id)
	}
	stack := r.byKey[string(key)]
	if stack == nil {
		stack = &stackProfile{ids: ids}
		r.byKey[string(key)] = stack
		r.stacks = append(r.stacks, stack)
	}
	return stack
}

func (r *Recording) id(p place) uint64 {
	if r.ids[p] == 0 {
		r.places = append(r.places, p)
		r.ids[p] = uint64(len(r.places))
	}
	return r.ids[p]
}

// Stop ends the recording and writes the profile to w. It may be called again, to write
// the same samples to another writer.
func (r *Recording) Stop(w io.Writer) error {
	r.stop()
	r.mu.Lock()
	r.stopped = true
	r.mu.Unlock()

	b := newBuilder(r.started)
	for _, p := range r.places {
		b.addLocation(p)
	}
	for _, stack := range r.stacks {
		b.addSample(stack)
	}
	return b.Write(w)
}
