// Package pass is the driver that runs the compiler's passes over one function. All three
// pipelines use it: jit, portable and shrink.
//
// A Pipeline is a list of named stages, and a Stage is a list of named passes. Around each
// pass the driver does the same things. It polls the function's budget, so that compiling can
// be cancelled. It turns a panic into an *Error, so that a bug in the compiler spares the
// host. It reports the pass to an Observer, if there is one, and it verifies the result, if
// asked.
//
// Read pass.go for the driver, then optimizer.go for the table of optimizations that the
// pipelines share. observer.go is how tools watch the passes, and log.go is the observer behind
// the flags --time-passes and --dump-after.
package pass

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Pass is one step in the compilation of a function by a worker of type W.
type Pass[W any] struct {
	Name string
	Run  func(W)
	// Leaves is the level of the IR after the pass, to which the verifier holds it. It is zero
	// for a pass of a back end, whose result is not IR.
	Leaves ssa.Level
	// Unfinished says that the IR does not verify until a later pass has completed the change.
	Unfinished bool
	// When, if set, says whether the pass is to run.
	When func(W) bool
	// Verify, if set, checks the result in place of the IR's verifier.
	Verify func(W) error
}

// A Stage is a named part of a pipeline. It has either passes of its own or a goal.
type Stage[W any] struct {
	Name   string
	Passes []Pass[W]
	// OptimizeFor makes the stage run the rows of the optimizer's table that serve this goal.
	OptimizeFor Goal
}

// BackEnd is the name of the last stage of every pipeline, which turns IR into code.
const BackEnd = "back end"

// A Pipeline is the stages that compile a function, in order.
type Pipeline[W Worker] []Stage[W]

// A Worker is a pointer to a struct that embeds a State, beside whatever the passes of its
// own pipeline need. It compiles one function after another, and reuses its buffers.
type Worker interface{ state() *State }

// Settings say how the passes are to be run.
type Settings struct {
	Verify   bool         // check the result of every pass
	Without  opt.Switches // the parts of the optimizer that are turned off
	Observer Observer     // may be nil
}

// A State is the part of a worker that the driver and the optimizer use.
type State struct {
	Settings  Settings
	FuncIndex uint32 // the function's index in a wasm module, or its symbol in a module of IR
	Func      ssa.Func
	Optimizer opt.Optimizer

	stage, pass string // the names of those that are running
	goal        Goal
}

func (s *State) state() *State { return s }

// An Error reports a bug in the compiler: a pass panicked, or its result failed to verify.
type Error struct {
	FuncIndex uint32
	FuncName  string // may be empty
	Pass      string
	Cause     error
}

func (e *Error) Error() string {
	function := fmt.Sprint(e.FuncIndex)
	if e.FuncName != "" {
		function = fmt.Sprintf("%q", e.FuncName)
	}
	return fmt.Sprintf("internal compiler error in function %s, pass %s: %v", function, e.Pass, e.Cause)
}

func (s *State) blame(cause error) *Error {
	return &Error{FuncIndex: s.FuncIndex, FuncName: s.Func.Name, Pass: s.pass, Cause: cause}
}

// Run takes the worker's function through the pipeline. Any error is an *Error, after which
// the worker is unfit for further use. If the function's meter stops the work, its panic
// goes on to budget.Meter.Run.
func (p Pipeline[W]) Run(w W) (err error) {
	s := w.state()
	defer func() {
		if cause := recover(); cause != nil {
			budget.PassOn(cause)
			err = s.blame(fmt.Errorf("%v\n%s", cause, debug.Stack()))
		}
	}()
	for i := range p {
		if err := p[i].run(s, w); err != nil {
			return err
		}
	}
	return nil
}

func (stage *Stage[W]) run(s *State, w W) error {
	s.stage = stage.Name
	if stage.OptimizeFor != 0 {
		return s.optimize(stage.OptimizeFor)
	}
	for i := range stage.Passes {
		if err := stage.Passes[i].run(s, w); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pass[W]) run(s *State, w W) error {
	s.pass = p.Name
	if p.When != nil && !p.When(w) {
		return nil
	}
	s.Func.Meter.Poll()
	var start time.Time
	if s.Settings.Observer != nil {
		start = time.Now()
	}

	p.Run(w)
	leavesIR := p.Leaves != 0
	if leavesIR {
		s.Func.Level = p.Leaves
	}

	// The observer comes first, so that a dump shows the IR that is about to fail.
	if s.Settings.Observer != nil {
		s.report(time.Since(start), leavesIR)
	}
	if !s.Settings.Verify {
		return nil
	}
	if fault := p.verify(s, w); fault != nil {
		return s.blame(fault)
	}
	return nil
}

func (p *Pass[W]) verify(s *State, w W) error {
	switch {
	case p.Verify != nil:
		return p.Verify(w)
	case p.Leaves != 0 && !p.Unfinished:
		return verify.Func(&s.Func)
	}
	return nil
}

// Before returns the stages that come before the named one.
func (p Pipeline[W]) Before(stage string) Pipeline[W] { return p[:p.index(stage)] }

// From returns the named stage and those after it.
func (p Pipeline[W]) From(stage string) Pipeline[W] { return p[p.index(stage):] }

func (p Pipeline[W]) index(stage string) int {
	return slices.IndexFunc(p, func(s Stage[W]) bool { return s.Name == stage })
}

// NumPasses returns how many passes p runs at most.
func (p Pipeline[W]) NumPasses() int {
	n := 0
	for _, stage := range p {
		n += len(stage.Passes)
		for _, row := range optimizations {
			if row.goals&stage.OptimizeFor != 0 {
				n++
			}
		}
	}
	return n
}
