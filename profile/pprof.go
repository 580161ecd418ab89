package profile

import (
	"cmp"
	"fmt"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/tamarack/tamarack"
)

// A builder converts a recording to pprof's model.
type builder struct {
	pprof.Profile
	functions map[pprof.Function]*pprof.Function // by their value without an ID
}

func newBuilder(started time.Time) *builder {
	cpu := &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}
	// A mapping that claims to have all symbols keeps pprof from looking for an executable.
	mapping := &pprof.Mapping{
		ID:              1,
		File:            "wasm",
		Limit:           1 << 32,
		HasFunctions:    true,
		HasFilenames:    true,
		HasLineNumbers:  true,
		HasInlineFrames: true,
	}
	return &builder{
		functions: map[pprof.Function]*pprof.Function{},
		Profile: pprof.Profile{
			SampleType:    []*pprof.ValueType{{Type: "samples", Unit: "count"}, cpu},
			PeriodType:    cpu,
			Period:        int64(tamarack.SamplePeriod),
			TimeNanos:     started.UnixNano(),
			DurationNanos: int64(time.Since(started)),
			Mapping:       []*pprof.Mapping{mapping},
		},
	}
}

// addSample adds a stack, whose places must have been added in the order of their ids.
func (b *builder) addSample(stack *stackProfile) {
	sample := &pprof.Sample{Value: []int64{int64(stack.cpu / tamarack.SamplePeriod), int64(stack.cpu)}}
	for _, id := range stack.ids {
		sample.Location = append(sample.Location, b.Location[id-1])
	}
	b.Sample = append(b.Sample, sample)
}

// addLocation adds a place. The address of a frame is its offset in the module.
func (b *builder) addLocation(p place) {
	location := &pprof.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Address: uint64(p.frame.Offset)}
	for _, l := range p.source() {
		location.Line = append(location.Line, pprof.Line{Function: b.function(l), Line: int64(l.Line), Column: int64(l.Column)})
	}
	b.Location = append(b.Location, location)
}

// source returns the source locations of p, of which there are several if the producer inlined calls.
func (p place) source() []tamarack.Location {
	if p.host != "" {
		return []tamarack.Location{{Func: p.host}}
	}
	source := p.frame.Source()
	if len(source) == 0 {
		source = []tamarack.Location{{Func: p.frame.Name()}}
	}
	outermost := &source[len(source)-1]
	outermost.Func = cmp.Or(outermost.Func, fmt.Sprint("function ", p.frame.Func))
	return source
}

func (b *builder) function(l tamarack.Location) *pprof.Function {
	key := pprof.Function{Name: l.Func, Filename: l.File}
	if b.functions[key] == nil {
		f := &pprof.Function{ID: uint64(len(b.Function) + 1), Name: l.Func, Filename: l.File}
		b.functions[key] = f
		b.Function = append(b.Function, f)
	}
	return b.functions[key]
}
