package pass_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

type worker struct {
	pass.State
	ran []string
}

// newWorker returns one whose function has an operation that wasm lacks.
func newWorker(t *testing.T, settings pass.Settings) *worker {
	m, err := tir.ParseModule([]byte("tir 1\nfunc f() {\n  %slot = stack.slot[size=8, align=8]\n  return\n}"))
	if err != nil {
		t.Fatal(err)
	}
	w := new(worker)
	w.Settings = settings
	w.Func.CopyFrom(m.Symbols[0].Func)
	legalize.ResolvePointers(&w.Func, ssa.I32)
	return w
}

func step(name string, leaves ssa.Level) pass.Pass[*worker] {
	return pass.Pass[*worker]{Name: name, Leaves: leaves, Run: func(w *worker) { w.ran = append(w.ran, name) }}
}

func stage(name string, passes ...pass.Pass[*worker]) pass.Stage[*worker] {
	return pass.Stage[*worker]{Name: name, Passes: passes}
}

func TestStagesRunInOrder(t *testing.T) {
	skipped := step("skipped", 0)
	skipped.When = func(*worker) bool { return false }
	pipeline := pass.Pipeline[*worker]{stage("first", step("a", 0), skipped, step("b", 0)), stage("second", step("c", 0))}
	for want, part := range map[string]pass.Pipeline[*worker]{"abc": pipeline, "ab": pipeline.Before("second"), "c": pipeline.From("second")} {
		w := newWorker(t, pass.Settings{})
		err := part.Run(w)
		if got := strings.Join(w.ran, ""); err != nil || got != want {
			t.Errorf("ran %s, want %s; error %v", got, want, err)
		}
	}
}

func TestVerifierHoldsAPassToItsLevel(t *testing.T) {
	pipeline := pass.Pipeline[*worker]{stage("legalize", step("partly", ssa.Portable|ssa.Wasm), step("wholly", ssa.Wasm))}
	if err := pipeline.Run(newWorker(t, pass.Settings{})); err != nil {
		t.Errorf("without Verify: %v", err)
	}
	err := pipeline.Run(newWorker(t, pass.Settings{Verify: true}))
	if err == nil || !strings.Contains(err.Error(), `function "f", pass wholly`) || !strings.Contains(err.Error(), "at the wasm level") {
		t.Errorf("with Verify: %v", err)
	}
}

func TestCancellingStopsBeforeTheNextPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelling := pass.Pass[*worker]{Name: "cancel", Run: func(*worker) { cancel() }}
	pipeline := pass.Pipeline[*worker]{stage("only", cancelling, step("late", 0))}
	w := newWorker(t, pass.Settings{})
	w.Func.Meter = new(budget.Meter)
	job := budget.Job{Do: func() { t.Errorf("Run returned %v", pipeline.Run(w)) }}
	err := w.Func.Meter.Run(ctx, budget.NewAccount(1, 0, 0), job)
	if !errors.Is(err, context.Canceled) || w.ran != nil {
		t.Errorf("ran %v; error %v", w.ran, err)
	}
}

func TestLog(t *testing.T) {
	pipeline := pass.Pipeline[*worker]{
		stage("middle", step("one pass", ssa.AnyLevel), step("other", ssa.AnyLevel)),
		stage(pass.BackEnd, step("emit", 0)),
	}
	for wanted, dumps := range map[string]int{"one-pass": 1, "one pass": 1, pass.EveryPass: 2, "emit": 0, "none": 0} {
		var out strings.Builder
		log := pass.Log{Out: &out, DumpAfter: []string{wanted}, Time: true}
		if err := pipeline.Run(newWorker(t, pass.Settings{Observer: log.Observe})); err != nil {
			t.Fatal(err)
		}
		err := log.Finish()
		if strings.Count(out.String(), "stack.slot") != dumps || (err != nil) != (dumps == 0) {
			t.Errorf("%s: error %v, and output\n%s", wanted, err, &out)
		}
		if err == nil && !strings.Contains(out.String(), "back end  emit") {
			t.Errorf("%s: the back end is not timed:\n%s", wanted, &out)
		}
	}
}
