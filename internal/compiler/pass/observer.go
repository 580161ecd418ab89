package pass

import (
	"context"
	"time"

	"github.com/tamarack/tamarack/internal/ssa"
)

// An Observer is called after each pass. Functions are compiled in parallel, so it must be
// safe for concurrent use.
type Observer func(Report)

// A Report describes a pass that has just run.
type Report struct {
	Stage, Pass string
	FuncIndex   uint32
	Took        time.Duration
	// IR is what the pass left, or nil in a back end. The observer must not change or keep it.
	IR *ssa.Func
}

type observerKey struct{}

// WithObserver returns a context under which the pipelines report their passes to
// observer. Lazy compilation and helpers report none.
// A context carries it so that it reaches the compiler through the public API, which has no
// option for it.
func WithObserver(ctx context.Context, observer Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

// ObserverOf returns the observer of ctx, or nil.
func ObserverOf(ctx context.Context) Observer {
	observer, _ := ctx.Value(observerKey{}).(Observer)
	return observer
}

func (s *State) report(took time.Duration, leavesIR bool) {
	report := Report{Stage: s.stage, Pass: s.pass, FuncIndex: s.FuncIndex, Took: took}
	if leavesIR {
		report.IR = &s.Func
	}
	s.Settings.Observer(report)
}
