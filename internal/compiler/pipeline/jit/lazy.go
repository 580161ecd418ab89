package jit

import (
	"cmp"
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

// A Lazy compiles a module's functions as they are asked for. It implements
// machcode.Compiler, and finishes with the very code that Module gives.
type Lazy struct {
	*unit
	pieces []machcode.Piece // by defined function
	states []lazyState
	stubs  *linker
	// The background charges the module's account for every function, and the functions that
	// are asked for are charged here too. So neither's refusal depends on how far the other is.
	asked *budget.Account

	sync.Mutex
	// likely holds the callees of the functions asked for, which the background
	// takes first, the latest on top.
	likely []uint32
	// reachable queues the callees of what the background has compiled, which come next.
	reachable []uint32
	next      uint32 // what the background takes otherwise
}

type lazyState struct {
	once    sync.Once
	started atomic.Bool
	err     error
	cost    *budget.Account // its own
	// These say that the cost is on the module's account, and on that of what was asked for.
	charged, chargedAsked atomic.Bool
}

// NewLazy returns a compiler for m that has done nothing yet.
func NewLazy(m *validate.Module, options Options) *Lazy {
	u := newUnit(m, options)
	return &Lazy{
		unit: u, asked: u.translated.Account.Fresh(),
		pieces: make([]machcode.Piece, len(m.Funcs)), states: make([]lazyState, len(m.Funcs)),
	}
}

// Room is reserved for this many bytes of machine code for each of wasm code.
const roomPerByte, maxRoom = 8, 1 << 30

// Plan implements machcode.Compiler.
func (z *Lazy) Plan() (*machcode.Plan, error) {
	target := z.options.Target
	plan := &machcode.Plan{Funcs: len(z.Funcs), Imported: z.Imported[wasm.ExternFunc], StubSize: target.StubSize, JumpSize: target.StubJumpSize}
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
	if plan.Stubs, err = z.stubs.link([]machcode.Piece{stubs}); err != nil {
		return nil, err
	}
	room := uint64(len(plan.Stubs.Code)) + roomPerByte*(z.translated.CodeSize()+uint64(target.FuncAlign)*uint64(plan.Funcs))
	plan.Room = uint32(max(min(room, maxRoom, uint64(target.Reach)), uint64(len(plan.Stubs.Code))))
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
	z.Lock()
	defer z.Unlock()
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
	state, function := &z.states[i], z.Imported[wasm.ExternFunc]+i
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
	p, start := &z.pieces[function-imported], placed[function-imported]
	m := &machcode.Module{Funcs: []machcode.Func{p.Func}, Calls: p.Calls, RefSlots: p.RefSlots, Inlined: p.Inlined, Events: p.Events}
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
		group.Go(func() error {
			w := newWorker(z.unit)
			for i, ok := z.take(); ok; i, ok = z.take() {
				if err := cmp.Or(ctx.Err(), z.compileForWhole(w, i)); err != nil {
					return err
				}
				z.noteCallees(&z.reachable, i)
			}
			w.release()
			return nil
		})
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

// take returns a defined function that nobody has started on.
func (z *Lazy) take() (uint32, bool) {
	z.Lock()
	defer z.Unlock()
	for len(z.likely) > 0 {
		if i := container.Pop(&z.likely); !z.states[i].started.Swap(true) {
			return i, true
		}
	}
	for len(z.reachable) > 0 {
		i := z.reachable[0]
		if z.reachable = z.reachable[1:]; !z.states[i].started.Swap(true) {
			return i, true
		}
	}
	for ; int(z.next) < len(z.states); z.next++ {
		if !z.states[z.next].started.Swap(true) {
			return z.next, true
		}
	}
	return 0, false
}
