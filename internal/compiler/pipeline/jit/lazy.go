package jit

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// A Lazy compiles a module's functions as they are asked for. It implements machcode.Compiler.
//
// At first the module's code is only a stub for each function, which Plan makes. When a guest
// calls a stub, the runtime asks for that function with Compile, and places it with Link.
// Meanwhile Finish, "the background", compiles all functions, starting with those that the guest
// is likely to call next. It ends with the very code that Module gives. Each function is compiled
// once, by whoever comes first.
type Lazy struct {
	*unit
	pieces []machcode.Piece // by defined function
	states []lazyState      // likewise
	stubs  *linker          // knows where the stubs, the helpers and the call tables are
	// The background charges the module's account for every function. A function that a guest
	// asks for is charged to this account too. So whether either side runs out of budget does not
	// depend on how far the other has come.
	asked *budget.Account

	mu sync.Mutex // guards the background's work, which it takes in this order:
	// likely is a stack of the callees of the functions that were asked for.
	likely []uint32
	// reachable is a queue of the callees of what the background has compiled.
	reachable []uint32
	// next runs through all functions.
	next uint32
}

type lazyState struct {
	once    sync.Once
	started atomic.Bool // someone compiles the function, or is about to
	err     error
	cost    *budget.Account // has the cost of this function alone
	// These say that the cost has been added to the module's account, and to Lazy.asked.
	charged, chargedAsked atomic.Bool
}

// NewLazy returns a compiler for m that has done nothing yet.
func NewLazy(m *validate.Module, options Options) *Lazy {
	u := newUnit(m, options)
	return &Lazy{
		unit:   u,
		asked:  u.translated.Account.Fresh(),
		pieces: make([]machcode.Piece, len(m.Funcs)),
		states: make([]lazyState, len(m.Funcs)),
	}
}

// A plan reserves room for roomPerByte bytes of machine code for each byte of wasm code.
const roomPerByte, maxRoom = 8, 1 << 30

// Plan implements machcode.Compiler.
func (z *Lazy) Plan() (*machcode.Plan, error) {
	target := z.options.Target
	plan := &machcode.Plan{
		Funcs:    len(z.Funcs),
		Imported: z.Imported[wasm.ExternFunc],
		StubSize: target.StubSize,
		JumpSize: target.StubJumpSize,
	}
	var stubs machcode.Piece
	target.EmitStubs(&stubs, plan.Imported, plan.Funcs)
	z.stubs = z.newLinker(plan.Stub)
	for helper := range machcode.NumHelpers {
		z.stubs.use(machcode.FirstHelper + machcode.Symbol(helper))
	}
	for _, index := range z.RuntimeTypes {
		if z.lowered.FixedTable != nil && z.Types[index].Kind == wasm.FuncKind {
			z.stubs.use(machcode.FirstCallTable + index)
		}
	}
	var err error
	plan.Stubs, err = z.stubs.link([]machcode.Piece{stubs})
	if err != nil {
		return nil, err
	}
	stubsSize := uint64(len(plan.Stubs.Code))
	padding := uint64(target.FuncAlign) * uint64(plan.Funcs)
	wanted := stubsSize + roomPerByte*(z.translated.CodeSize()+padding)
	allowed := min(maxRoom, uint64(target.Reach))
	plan.Room = uint32(max(min(wanted, allowed), stubsSize))
	return plan, nil
}

// Compile implements machcode.Compiler.
func (z *Lazy) Compile(function uint32) error {
	i := function - z.Imported[wasm.ExternFunc]
	w := newWorker(z.unit)
	if err := z.compile(w, i, z.asked, &z.states[i].chargedAsked); err != nil {
		return err
	}
	w.release()
	z.noteCallees(&z.likely, i)
	return nil
}

// noteCallees appends what the defined function i calls and nobody has started on, the
// first callee last.
func (z *Lazy) noteCallees(list *[]uint32, i uint32) {
	z.mu.Lock()
	defer z.mu.Unlock()
	relocs := z.pieces[i].Relocs
	for n := len(relocs) - 1; n >= 0; n-- {
		callee := relocs[n].Symbol - z.Imported[wasm.ExternFunc]
		if relocs[n].Symbol < machcode.FirstHelper && !z.states[callee].started.Load() {
			*list = append(*list, callee)
		}
	}
}

// compile compiles the defined function i if nobody has, and charges an account for it
// unless charged is set. It cannot be cancelled, since others may be waiting for the same function.
func (z *Lazy) compile(w *worker, i uint32, account *budget.Account, charged *atomic.Bool) error {
	state := &z.states[i]
	function := z.Imported[wasm.ExternFunc] + i
	if err := account.Overdrawn(function); err != nil {
		return err
	}
	state.started.Store(true)
	state.once.Do(func() {
		state.cost = account.Fresh()
		state.err = w.function(context.Background(), state.cost, function, &z.pieces[i])
		if state.err != nil {
			z.pieces[i] = machcode.Piece{}
		}
	})
	if state.err != nil {
		return state.err
	}
	alreadyCharged := charged.Swap(true)
	if alreadyCharged {
		return nil
	}
	return account.Add(function, state.cost)
}

// compileForWhole is compile for the background.
func (z *Lazy) compileForWhole(w *worker, i uint32) error {
	return z.compile(w, i, z.translated.Account, &z.states[i].charged)
}

// Link implements machcode.Compiler.
func (z *Lazy) Link(function uint32, placed []uint32) *machcode.Module {
	imported := z.Imported[wasm.ExternFunc]
	p := &z.pieces[function-imported]
	start := placed[function-imported]
	m := &machcode.Module{Funcs: []machcode.Func{p.Func}, Calls: p.Calls, RefSlots: p.RefSlots, Inlined: p.Inlined, Events: p.Events}
	// Patch may depend on where an instruction is in its page, so the copy starts at the same offset in one.
	skew := start % codegen.PageSize
	pages := make([]byte, uint64(skew)+z.alignFunc(uint64(len(p.Code))))
	m.Code = pages[skew:]
	copy(m.Code, p.Code)
	for _, r := range p.Relocs {
		target := z.stubs.address(r.Symbol)
		if r.Symbol < machcode.FirstHelper && placed[r.Symbol-imported] != 0 {
			target = placed[r.Symbol-imported]
		}
		z.options.Target.Patch(pages, skew+r.At, skew+target-start)
	}
	return m
}

// Finish implements machcode.Compiler. It leaves a processor to the guest.
func (z *Lazy) Finish(ctx context.Context, room machcode.Room) (*machcode.Module, error) {
	group, ctx := errgroup.WithContext(ctx)
	for range max(runtime.GOMAXPROCS(0)-1, 1) {
		group.Go(func() error { return z.workInBackground(ctx) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A guest may still be compiling one, or have failed to.
	w := newWorker(z.unit)
	for i := range z.states {
		if err := z.compileForWhole(w, uint32(i)); err != nil {
			return nil, err
		}
	}
	w.release()
	return z.linkWhole(z.pieces, room)
}

// workInBackground compiles functions until all have been started.
func (z *Lazy) workInBackground(ctx context.Context) error {
	w := newWorker(z.unit)
	for {
		i, ok := z.take()
		if !ok {
			w.release()
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := z.compileForWhole(w, i); err != nil {
			return err
		}
		z.noteCallees(&z.reachable, i)
	}
}

// take returns a defined function that nobody had started on, and marks it as started.
func (z *Lazy) take() (uint32, bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	for {
		i, ok := z.nextCandidate()
		if !ok {
			return 0, false
		}
		if wasStarted := z.states[i].started.Swap(true); !wasStarted {
			return i, true
		}
	}
}

func (z *Lazy) nextCandidate() (i uint32, ok bool) {
	switch {
	case len(z.likely) > 0:
		i = container.Pop(&z.likely)
	case len(z.reachable) > 0:
		i = z.reachable[0]
		z.reachable = z.reachable[1:]
	case int(z.next) < len(z.states):
		i = z.next
		z.next++
	default:
		return 0, false
	}
	return i, true
}
