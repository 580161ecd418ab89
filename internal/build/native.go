package build

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/text"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/opt"
	"github.com/tamarack/tamarack/internal/regalloc"
	"github.com/tamarack/tamarack/internal/regalloc/check"
	"github.com/tamarack/tamarack/internal/stackmap"
	"github.com/tamarack/tamarack/internal/target"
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
	target.Native
	NativeOptions
	defined []uint32 // the symbols of the functions
}

func newNativeUnit(m *ir.Module, options NativeOptions) (*nativeUnit, error) {
	stackArguments := func(params []ir.Type) uint32 {
		var passing mach.Passing
		options.Machine.C.Assign(&passing, params, nil, mach.Incoming)
		return passing.Area
	}
	if err := cmp.Or(target.CheckNative(m, stackArguments), checkReserved(m, pendingName, stackMapsName)); err != nil {
		return nil, err
	}
	m = extensible(m)
	library := func(name string) uint32 {
		if symbol, declared := m.Find(name); declared {
			return symbol
		}
		return m.Add(&ir.Symbol{Name: name, Linkage: ir.Imported})
	}
	u := &nativeUnit{NativeOptions: options}
	u.Native = target.Native{Module: m, Move: library("memmove"), Fill: library("memset"), Pending: library(pendingName)}
	u.Throws = target.MayThrow(m)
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
	extras    map[ir.Value][]target.Extra
	piece     object.Piece
}

// nativePipeline compiles a portable function to machine code.
var nativePipeline = []pass[*nativeWorker]{
	{"pointers", func(w *nativeWorker) { target.ResolvePointers(&w.f, ir.I64) }, nil},
	{"exceptions", func(w *nativeWorker) { w.LowerExceptions(&w.f, w.isMain()) }, nil},
	{"resolve", func(w *nativeWorker) { w.Resolve(&w.f) }, (*nativeWorker).verifyIR},
	{"optimize", func(w *nativeWorker) { w.optimize(opt.All) }, (*nativeWorker).verifyIR},
	{"offsets", func(w *nativeWorker) { target.FoldOffsets(&w.f, 1<<31) }, nil},
	{"stack maps", func(w *nativeWorker) { w.extras = target.PlaceExtras(&w.f) }, nil},
	{"dead code", func(w *nativeWorker) { w.optimizer.RemoveDeadCode(&w.f) }, (*nativeWorker).verifyIR},
	{"select", func(w *nativeWorker) { w.backend.SelectC(&w.m, &w.f) }, nil},
	{"allocate", func(w *nativeWorker) { w.allocator.Allocate(&w.m) }, func(w *nativeWorker) error { return check.Allocation(&w.m) }},
	{"emit", func(w *nativeWorker) { w.backend.Emit(&w.piece) }, nil},
}

const firstOfBackEnd = 7

func (u *nativeUnit) newWorker() *nativeWorker {
	return &nativeWorker{nativeUnit: u, backend: u.Machine.NewBackend()}
}

func (w *nativeWorker) isMain() bool {
	return w.f.Name == "main" && w.Module.Symbols[w.symbol].Linkage == ir.Exported
}

func (w *nativeWorker) compile(symbol uint32, passes []pass[*nativeWorker]) error {
	w.begin(w.Module, symbol)
	w.piece = object.Piece{}
	return run(w, w.f.Name, passes, w.Check)
}

// stackMaps describes the calls of the function just compiled.
func (w *nativeWorker) stackMaps() stackmap.Function {
	out := stackmap.Function{Name: w.f.Name, FrameSize: w.piece.FrameSize}
	at := func(kind stackmap.Kind, size int, place object.Place) stackmap.Location {
		return stackmap.Location{Kind: kind, Size: uint16(size), Register: place.Register, Value: int64(place.Offset)}
	}
	const word = 8
	for _, r := range w.piece.Records {
		record := stackmap.Record{ID: stackmap.DefaultID, Offset: r.PC}
		if out.Dynamic = r.Dynamic; r.Annotation != ir.None {
			record.ID = w.f.Inst(r.Annotation).Imm
		}
		for _, extra := range w.extras[r.Annotation] {
			var l stackmap.Location
			switch bits, constant := w.f.Scalar(extra.Value); {
			case constant:
				l = stackmap.Location{Kind: stackmap.Constant, Size: word, Value: w.f.TypeOf(extra.Value).Signed(bits)}
			case extra.Held == ir.Void:
				l, r.Extra = at(stackmap.Direct, word, r.Extra[0]), r.Extra[1:]
			default:
				l, r.Extra = at(stackmap.Indirect, extra.Held.Size(), r.Extra[0]), r.Extra[1:]
			}
			record.Extra = append(record.Extra, l)
		}
		for _, place := range r.Refs {
			record.Refs = append(record.Refs, at(stackmap.Indirect, word, place))
		}
		out.Records = append(out.Records, record)
	}
	return out
}

// NativeObject returns an ELF object, and the stack maps that it holds.
func NativeObject(ctx context.Context, m *ir.Module, options NativeOptions) ([]byte, []stackmap.Function, error) {
	u, err := newNativeUnit(m, options)
	if err != nil {
		return nil, nil, err
	}
	pieces, maps := make([]object.Piece, len(u.defined)), make([]stackmap.Function, len(u.defined))
	err = inParallel(ctx, len(u.defined), func() func(int) error {
		w := u.newWorker()
		return func(i int) error {
			err := w.compile(u.defined[i], nativePipeline)
			if err == nil {
				pieces[i], maps[i] = w.piece, w.stackMaps()
			}
			return err
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return u.write(pieces, maps)
}

// List prints the functions of m's object: as assembly, or else as the IR that the
// back end gets.
func List(ctx context.Context, to io.Writer, m *ir.Module, options NativeOptions, assembly bool) error {
	u, err := newNativeUnit(m, options)
	if err != nil {
		return err
	}
	out, w, passes := bufio.NewWriter(to), u.newWorker(), nativePipeline
	if !assembly {
		passes = passes[:firstOfBackEnd]
	}
	name := func(symbol object.Symbol) string { return text.SymbolName(u.Module.Symbols[symbol].Name) }
	for _, symbol := range u.defined {
		if err := cmp.Or(ctx.Err(), w.compile(symbol, passes)); err != nil {
			return err
		}
		// Flush reports the errors of writes.
		if assembly {
			_, _ = out.WriteString(name(symbol) + ":\n")
			w.backend.List(out, &w.piece, name)
		} else {
			_, _ = out.WriteString(text.Print(&w.f))
		}
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}
