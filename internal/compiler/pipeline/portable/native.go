package portable

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/parallel"
	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// NativeOptions choose the kind of native code.
type NativeOptions struct {
	Machine *Machine
	Verify  bool // check the IR after every pass, and the register allocation
}

// NativeObject returns an ELF object, and the stack maps that it holds.
func NativeObject(ctx context.Context, m *ssa.Module, options NativeOptions) ([]byte, []stackmap.Function, error) {
	u, err := newNativeUnit(m, options)
	if err != nil {
		return nil, nil, err
	}
	pieces := make([]machcode.Piece, len(u.defined))
	maps := make([]stackmap.Function, len(u.defined))
	batch := u.newBatch(ctx)
	err = parallel.Each(ctx, len(u.defined), func(w *nativeWorker, i int) error {
		w.nativeUnit = u
		if err := w.run(batch, u.defined[i], nativePipeline); err != nil {
			return err
		}
		pieces[i] = w.piece
		maps[i] = w.stackMaps()
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return u.write(pieces, maps)
}

// pendingName is the thread-local variable through which exceptions pass.
const pendingName = "tamarack_exception"

// A nativeUnit is a module on its way to an object.
type nativeUnit struct {
	legalize.Native
	NativeOptions
	defined []uint32 // the symbols of the functions that have bodies
}

func newNativeUnit(m *ssa.Module, options NativeOptions) (*nativeUnit, error) {
	stackArguments := func(params []ssa.Type) uint32 {
		var passing mach.Passing
		options.Machine.C.Assign(&passing, params, nil, mach.Incoming)
		return passing.Area
	}
	if err := legalize.CheckNative(m, stackArguments); err != nil {
		return nil, err
	}
	if err := checkReserved(m, pendingName, stackMapsName); err != nil {
		return nil, err
	}

	m = extensible(m)
	u := &nativeUnit{NativeOptions: options}
	u.Module = m
	u.Move = findOrImport(m, "memmove")
	u.Fill = findOrImport(m, "memset")
	u.Pending = findOrImport(m, pendingName)
	u.Throws = legalize.MayThrow(m)
	for i, s := range m.Symbols {
		if s.Func != nil {
			u.defined = append(u.defined, uint32(i))
		}
	}
	return u, nil
}

func findOrImport(m *ssa.Module, name string) uint32 {
	if symbol, declared := m.Find(name); declared {
		return symbol
	}
	return m.Add(&ssa.Symbol{Name: name, Linkage: ssa.Imported})
}

func (u *nativeUnit) newBatch(ctx context.Context) *batch {
	return newBatch(ctx, u.Module, u.defined, u.Verify, "references live across calls and blocks")
}
