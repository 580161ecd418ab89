package code

import (
	"context"
	"errors"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// lazy is the code of a module that runs while it is being compiled.
//
// At first there is only a stub for each function, which jumps through a slot, and
// the slot leads to a request for the function. That appends its code, with direct
// calls to the functions that are there by then and to the stubs of the others. No
// code is ever patched. Once the background has compiled and linked the whole
// module, every slot leads into that, and calls do not leave it again.
type lazy struct {
	plan   *machcode.Plan
	from   Source
	memory *appendOnly
	slots  []atomic.Uintptr // by defined function
	stubs  *Segment

	start    func() // starts the background, once
	finished chan struct{}
	err      error // set before finished is closed

	sync.Mutex
	compiler machcode.Compiler // nil once it has finished
	placed   []uint32          // by defined function: where its code is, or 0
	segments []*Segment        // in order of address
	used     uint32
}

// slotSize is that of an address.
const slotSize = 8

// LoadLazily returns code that compiler produces as it is called for, and in the
// background for as long as the code is reachable.
func LoadLazily(compiler machcode.Compiler, from Source) (*Code, error) {
	plan, err := compiler.Plan()
	if err != nil {
		return nil, err
	}
	memory, err := newAppendOnly(slotSize*plan.Funcs, int(plan.Room), from.PerfName != nil)
	if err != nil {
		return nil, err
	}
	if err := memory.write(0, plan.Stubs.Code); err != nil {
		memory.free()
		return nil, err
	}
	l := &lazy{
		plan:     plan,
		from:     from,
		memory:   memory,
		compiler: compiler,
		finished: make(chan struct{}),
		slots:    unsafe.Slice((*atomic.Uintptr)(unsafe.Pointer(unsafe.SliceData(memory.data))), plan.Funcs),
		placed:   make([]uint32, plan.Funcs),
	}
	l.stubs = l.add(plan.Stubs, plan.Funcs) // past the definitions, as helpers are
	for i := range l.slots {
		l.slots[i].Store(l.stubs.Start + uintptr(plan.Request(from.Imported+uint32(i))))
	}
	release := (*appendOnly).free
	if from.PerfName != nil {
		release = (*appendOnly).seal
	}
	runtime.AddCleanup(l, release, memory)

	c := &Code{lazy: l, imported: from.Imported}
	ctx, cancel := context.WithCancel(context.Background())
	runtime.AddCleanup(c, func(cancel context.CancelFunc) { cancel() }, cancel)
	owner := weak.Make(c)
	l.start = sync.OnceFunc(func() { go l.finish(ctx, compiler, owner) })
	if !HoldBackground.Load() {
		l.start()
	}
	return c, nil
}

// HoldBackground lets tests keep a module in pieces until somebody waits for the whole.
var HoldBackground atomic.Bool

func (l *lazy) wait(ctx context.Context, closed <-chan struct{}) error {
	l.start()
	return await(ctx, closed, l.finished, &l.err)
}

// await returns the outcome of work once that has finished, or why it gave up waiting.
func await(ctx context.Context, closed, finished <-chan struct{}, outcome *error) error {
	select {
	case <-finished:
		return *outcome
	case <-ctx.Done():
		return ctx.Err()
	case <-closed:
		return store.ErrClosed
	}
}

// add records code that has been written at l.used.
func (l *lazy) add(m *machcode.Module, first int) *Segment {
	s := &Segment{Module: *m, First: first}
	s.Module.Code = l.memory.code[l.used:][:len(m.Code)]
	s.Start = raw.Start(s.Module.Code)
	l.from.describe(s)
	l.segments = append(l.segments, s)
	l.used += uint32(len(m.Code))
	return s
}

func (l *lazy) finish(ctx context.Context, compiler machcode.Compiler, owner weak.Pointer[Code]) {
	defer close(l.finished)
	var whole *Segment
	var draft Draft
	defer draft.Discard()
	linked, err := compiler.Finish(ctx, draft.Allocate)
	if err == nil {
		whole, err = draft.finish(linked, l.from)
	}
	if err == nil {
		err = flushPipelines() // running guests are about to reach it through the slots
	}
	l.err = err
	c := owner.Value()
	if err != nil || c == nil {
		return
	}
	c.whole.Store(whole)
	l.Lock()
	defer l.Unlock()
	for i := range l.slots {
		l.slots[i].Store(whole.address(i))
	}
	l.compiler, l.placed = nil, nil
	l.memory.seal()
}

var errNoRoom = errors.New("no room is left for lazily compiled code")

func (l *lazy) materialize(ctx context.Context, closed <-chan struct{}, function uint32, size int) (_ uintptr, err error) {
	if size < slowFunction {
		err = l.place(function)
	} else {
		var failure error
		placed := make(chan struct{})
		go func() {
			defer close(placed)
			failure = l.place(function)
		}()
		err = await(ctx, closed, placed, &failure)
	}
	if errors.Is(err, errNoRoom) {
		err = l.wait(ctx, closed)
	}
	return l.slots[function-l.from.Imported].Load(), err
}

// slowFunction is the size from which compiling may take longer than cancelling should.
const slowFunction = 8 << 10

func (l *lazy) place(function uint32) error {
	l.Lock()
	compiler := l.compiler
	l.Unlock()
	if compiler == nil {
		return nil
	}
	if err := compiler.Compile(function); err != nil {
		return err
	}
	l.Lock()
	defer l.Unlock()
	i := function - l.from.Imported
	if l.compiler == nil || l.placed[i] != 0 {
		return nil
	}
	l.placed[i] = l.used
	m := compiler.Link(function, l.placed)
	if !l.tryAppend(m.Code) {
		l.placed[i] = 0
		return errNoRoom
	}
	added := l.add(m, int(i))
	l.slots[i].Store(added.Start)
	return nil
}

// tryAppend writes code at l.used, if there is room and the system lets it.
func (l *lazy) tryAppend(code []byte) (written bool) {
	if len(code) > len(l.memory.code[l.used:]) {
		return false
	}
	return l.memory.write(l.used, code) == nil
}

func (l *lazy) segmentAt(pc uintptr) *Segment {
	if pc-l.stubs.Start >= uintptr(len(l.memory.code)) {
		return nil
	}
	l.Lock()
	defer l.Unlock()
	next := sort.Search(len(l.segments), func(i int) bool { return l.segments[i].Start > pc })
	return l.segments[next-1]
}
