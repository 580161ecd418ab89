// Package profile records where guests spend processor time, in the format that
// "go tool pprof" reads.
package profile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/tamarack/tamarack"
)

// A Recording is a profile of all guests of one engine. Its size grows with the number
// of different stacks, and it keeps their modules alive.
type Recording struct {
	stop    func()
	started time.Time

	mu      sync.Mutex
	stopped bool
	places  []place
	ids     map[place]uint64         // each one more than the index in places
	samples map[string]*stackProfile // by the encoded ids of a stack
	order   []*stackProfile
}

// A place is a guest's frame, or else what Go did for it.
type place struct {
	frame tamarack.Frame
	host  string
}

type stackProfile struct {
	ids []uint64
	cpu time.Duration
}

// Start starts to sample the engine's guests, those that are running too. It fails if
// the engine is being profiled already, or does not run native code.
func Start(engine *tamarack.Engine) (_ *Recording, err error) {
	r := &Recording{started: time.Now(), ids: map[place]uint64{}, samples: map[string]*stackProfile{}}
	if r.stop, err = engine.Sample(r.add); err != nil {
		return nil, err
	}
	return r, nil
}

// add runs while a guest waits, so it leaves names and lines to Stop.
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
	var key []byte
	for _, id := range ids {
		key = binary.AppendUvarint(key, id)
	}
	stack := r.samples[string(key)]
	if stack == nil {
		stack = &stackProfile{ids: ids}
		r.samples[string(key)], r.order = stack, append(r.order, stack)
	}
	stack.cpu += sample.CPU
}

func (r *Recording) id(p place) uint64 {
	if r.ids[p] == 0 {
		r.places = append(r.places, p)
		r.ids[p] = uint64(len(r.places))
	}
	return r.ids[p]
}

// Stop ends the recording, if it has not ended, and writes the profile to w.
func (r *Recording) Stop(w io.Writer) error {
	r.stop()
	r.mu.Lock()
	r.stopped = true
	r.mu.Unlock()

	cpu := &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}
	b := builder{functions: map[pprof.Function]*pprof.Function{}, Profile: pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, cpu},
		PeriodType: cpu, Period: int64(tamarack.SamplePeriod),
		TimeNanos: r.started.UnixNano(), DurationNanos: int64(time.Since(r.started)),
		// A mapping that has everything keeps pprof from looking for an executable.
		Mapping: []*pprof.Mapping{{ID: 1, File: "wasm", Limit: 1 << 32, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}},
	}}
	for _, p := range r.places {
		b.addLocation(p)
	}
	for _, stack := range r.order {
		sample := &pprof.Sample{Value: []int64{int64(stack.cpu / tamarack.SamplePeriod), int64(stack.cpu)}}
		for _, id := range stack.ids {
			sample.Location = append(sample.Location, b.Location[id-1])
		}
		b.Sample = append(b.Sample, sample)
	}
	return b.Write(w)
}

type builder struct {
	pprof.Profile
	functions map[pprof.Function]*pprof.Function // by their value without an ID
}

// addLocation gives a frame its offset in the module as its address.
func (b *builder) addLocation(p place) {
	location := &pprof.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Address: uint64(p.frame.Offset)}
	for _, l := range p.source() {
		location.Line = append(location.Line, pprof.Line{Function: b.function(l), Line: int64(l.Line), Column: int64(l.Column)})
	}
	b.Location = append(b.Location, location)
}

func (p place) source() []tamarack.Location {
	if p.host != "" {
		return []tamarack.Location{{Func: p.host}}
	}
	source := p.frame.Source()
	if len(source) == 0 {
		source = []tamarack.Location{{Func: p.frame.Name()}}
	}
	own := &source[len(source)-1]
	own.Func = cmp.Or(own.Func, fmt.Sprint("function ", p.frame.Func))
	return source
}

func (b *builder) function(l tamarack.Location) *pprof.Function {
	key := pprof.Function{Name: l.Func, Filename: l.File}
	if b.functions[key] == nil {
		f := &pprof.Function{ID: uint64(len(b.Function) + 1), Name: l.Func, Filename: l.File}
		b.functions[key], b.Function = f, append(b.Function, f)
	}
	return b.functions[key]
}
