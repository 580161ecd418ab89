package experimental_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/wazerotest"
)

// framesNamed returns a frame for each name, whose PC is its index and whose offset is 10 more.
func framesNamed(names ...string) []experimental.StackFrame {
	var frames []experimental.StackFrame
	for i, name := range names {
		function := &wazerotest.Function{FunctionName: name}
		frames = append(frames, experimental.StackFrame{Function: function, PC: uint64(i), SourceOffset: uint64(10 + i)})
	}
	return frames
}

// walk describes up to limit frames.
func walk(stack experimental.StackIterator, limit int) string {
	var frames []string
	for len(frames) < limit && stack.Next() {
		f, pc := stack.Function(), stack.ProgramCounter()
		frames = append(frames, fmt.Sprintf("%s@%d:%d", f.Definition().Name(), pc, f.SourceOffsetForPC(pc)))
	}
	return fmt.Sprint(frames)
}

// A diary is a listener that notes its calls, and the factory of itself.
type diary struct {
	notes *[]string
	depth int // how many frames it looks at
}

func (d *diary) NewFunctionListener(api.FunctionDefinition) experimental.FunctionListener { return d }

func (d *diary) Before(_ context.Context, _ api.Module, _ api.FunctionDefinition, params []uint64, stack experimental.StackIterator) {
	*d.notes = append(*d.notes, fmt.Sprint("before ", params, " ", walk(stack, d.depth)))
}

func (d *diary) After(_ context.Context, _ api.Module, _ api.FunctionDefinition, results []uint64) {
	*d.notes = append(*d.notes, fmt.Sprint("after ", results))
}

func (d *diary) Abort(_ context.Context, _ api.Module, _ api.FunctionDefinition, err error) {
	*d.notes = append(*d.notes, fmt.Sprint("abort ", err))
}

func always(listener experimental.FunctionListener) experimental.FunctionListenerFactory {
	return experimental.FunctionListenerFactoryFunc(func(api.FunctionDefinition) experimental.FunctionListener { return listener })
}

func TestMultiListenerGivesEachTheWholeStack(t *testing.T) {
	var notes []string
	factory := experimental.MultiFunctionListenerFactory(&diary{&notes, 1}, always(nil), &diary{&notes, 9}, &diary{&notes, 2})
	listener := factory.NewFunctionListener(nil)
	listener.Before(t.Context(), nil, nil, []uint64{1}, experimental.NewStackIterator(framesNamed("a", "b", "c")...))
	listener.After(t.Context(), nil, nil, []uint64{2})
	listener.Abort(t.Context(), nil, nil, errors.New("trap"))
	want := []string{
		"before [1] [c@2:12]", "before [1] [c@2:12 b@1:11 a@0:10]", "before [1] [c@2:12 b@1:11]",
		"after [2]", "after [2]", "after [2]",
		"abort trap", "abort trap", "abort trap",
	}
	if !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}

func TestMultiListenerOfFewerThanTwo(t *testing.T) {
	if got := experimental.MultiFunctionListenerFactory(always(nil)).NewFunctionListener(nil); got != nil {
		t.Errorf("no listeners make %v", got)
	}
	only := new(diary)
	if got := experimental.MultiFunctionListenerFactory(always(nil), only).NewFunctionListener(nil); got != only {
		t.Errorf("one listener makes %v", got)
	}
}

func TestMultiListenerInConcurrentAndNestedCalls(t *testing.T) {
	var listener experimental.FunctionListener
	enter := func(id, nesting uint64) {
		stack := experimental.NewStackIterator(framesNamed("outer", fmt.Sprint(id))...)
		listener.Before(t.Context(), nil, nil, []uint64{id, nesting}, stack)
	}
	checker := always(experimental.FunctionListenerFunc(func(_ context.Context, _ api.Module, _ api.FunctionDefinition, params []uint64, stack experimental.StackIterator) {
		id, nesting := params[0], params[1]
		if nesting > 0 {
			enter(id+100, nesting-1)
		}
		if got := walk(stack, 9); got != fmt.Sprintf("[%d@1:11 outer@0:10]", id) {
			t.Errorf("call %d saw %s", id, got)
		}
	}))
	listener = experimental.MultiFunctionListenerFactory(checker, checker).NewFunctionListener(nil)
	var callers sync.WaitGroup
	for id := range uint64(4) {
		callers.Go(func() {
			for range 200 {
				enter(id, 1)
			}
		})
	}
	callers.Wait()
}

func TestBenchmarkFunctionListener(t *testing.T) {
	var notes []string
	frames := framesNamed("callee", "caller")
	frames[0].Params = []uint64{1}
	frames[0].Results = []uint64{2}
	experimental.BenchmarkFunctionListener(2, nil, frames, &diary{&notes, 9})
	if want := slices.Repeat([]string{"before [1] [callee@0:10 caller@1:11]", "after [2]"}, 2); !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}
