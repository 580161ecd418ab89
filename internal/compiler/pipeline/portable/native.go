package portable

import (
	"cmp"
	"context"
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// NativeOptions choose the kind of native code.
type NativeOptions struct {
	Machine *Machine
	Check   bool // verify the IR after every pass, and the register allocation
}

// pendingName is the thread-local variable through which exceptions pass.
const pendingName = "tamarack_exception"

// A nativeUnit is a module on its way to an object.
type nativeUnit struct {
	legalize.Native
	NativeOptions
	defined []uint32 // the symbols of the functions
}

func newNativeUnit(m *ssa.Module, options NativeOptions) (*nativeUnit, error) {
	stackArguments := func(params []ssa.Type) uint32 {
		var passing mach.Passing
		options.Machine.C.Assign(&passing, params, nil, mach.Incoming)
		return passing.Area
	}
	if err := cmp.Or(legalize.CheckNative(m, stackArguments), checkReserved(m, pendingName, stackMapsName)); err != nil {
		return nil, err
	}
	m = extensible(m)
	library := func(name string) uint32 {
		if symbol, declared := m.Find(name); declared {
			return symbol
		}
		return m.Add(&ssa.Symbol{Name: name, Linkage: ssa.Imported})
	}
	u := &nativeUnit{NativeOptions: options}
	u.Native = legalize.Native{Module: m, Move: library("memmove"), Fill: library("memset"), Pending: library(pendingName)}
	u.Throws = legalize.MayThrow(m)
	for i, s := range m.Symbols {
		if s.Func != nil {
			u.defined = append(u.defined, uint32(i))
		}
	}
	return u, nil
}

type nativeWorker struct {
	worker
	*nativeUnit
	backend   codegen.Backend
	allocator regalloc.Allocator
	m         mach.Func
	extras    map[ssa.Value][]legalize.Extra
	piece     machcode.Piece
}

// nativePasses compile a portable function to machine code.
var nativePasses = slices.Concat(nativeMiddleEnd, nativeBackEnd)

var nativeMiddleEnd = []pass[*nativeWorker]{
	{"pointers", func(w *nativeWorker) { legalize.ResolvePointers(&w.f, ssa.I64) }, nil},
	{"exceptions", func(w *nativeWorker) { w.LowerExceptions(&w.f, w.isMain()) }, nil},
	{"resolve", func(w *nativeWorker) { w.Resolve(&w.f) }, (*nativeWorker).verifyIR},
	{"optimize", func(w *nativeWorker) { w.optimize(opt.All) }, (*nativeWorker).verifyIR},
	{"offsets", func(w *nativeWorker) { legalize.FoldOffsets(&w.f, 1<<31) }, nil},
	{"stack maps", func(w *nativeWorker) { w.extras = legalize.PlaceExtras(&w.f) }, nil},
	{"dead code", func(w *nativeWorker) { w.optimizer.RemoveDeadCode(&w.f) }, (*nativeWorker).verifyIR},
}

var nativeBackEnd = []pass[*nativeWorker]{
	{"references", func(w *nativeWorker) { legalize.PayForReferences(&w.f) }, nil},
	{"select", func(w *nativeWorker) { w.backend.SelectC(&w.m, &w.f) }, nil},
	{"allocate", func(w *nativeWorker) { w.allocator.Allocate(&w.m) }, func(w *nativeWorker) error { return check.Allocation(&w.m) }},
	{"emit", func(w *nativeWorker) { w.backend.Emit(&w.piece) }, nil},
}

func (w *nativeWorker) compile(b *batch, symbol uint32, passes []pass[*nativeWorker]) error {
	if w.backend == nil {
		w.backend = w.Machine.NewBackend()
	}
	w.piece = machcode.Piece{}
	return pipeline[*nativeWorker]{passes, "references live across calls and blocks"}.run(b, w, symbol)
}

func (w *nativeWorker) isMain() bool {
	return w.f.Name == "main" && w.Module.Symbols[w.symbol].Linkage == ssa.Exported
}

// NativeObject returns an ELF object, and the stack maps that it holds.
func NativeObject(ctx context.Context, m *ssa.Module, options NativeOptions) ([]byte, []stackmap.Function, error) {
	u, err := newNativeUnit(m, options)
	if err != nil {
		return nil, nil, err
	}
	pieces, maps := make([]machcode.Piece, len(u.defined)), make([]stackmap.Function, len(u.defined))
	batch := newBatch(ctx, u.Module, u.defined, u.Check)
	err = parallel.Each(ctx, len(u.defined), func(w *nativeWorker, i int) error {
		w.nativeUnit = u
		err := w.compile(batch, u.defined[i], nativePasses)
		if err == nil {
			pieces[i], maps[i] = w.piece, w.stackMaps()
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return u.write(pieces, maps)
}
