package compile

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/tamarack/tamarack/internal/backend/amd64"
	"github.com/tamarack/tamarack/internal/lower"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/wasm"
)

// ErrTooLarge reports a module whose code would be beyond the reach of its calls.
var ErrTooLarge = errors.New("the module's machine code exceeds 2 GiB")

// helpers holds the helpers, compiled when first needed. They do not depend on
// the module.
var helpers = func() (all [object.NumHelpers]func() (object.Piece, error)) {
	for i := range all {
		all[i] = sync.OnceValues(func() (p object.Piece, err error) {
			symbol := object.FirstHelper + object.Symbol(i)
			if symbol == object.TrapStub {
				amd64.EmitTrapStub(&p)
				return p, nil
			}
			w := newWorker(&unit{})
			defer w.release()
			w.index = symbol
			lower.Helper(symbol, &w.f)
			err = w.finish(pipeline[firstAfterLowering:], &p)
			return p, err
		})
	}
	return all
}()

// A linker lays out a module: its functions, the helpers that they use, then the
// call tables.
type linker struct {
	*unit
	out       object.Module
	helperAt  [object.NumHelpers]int // indices in out.Funcs
	tableAt   map[object.Symbol]uint32
	tableList []object.Symbol
}

func (u *unit) link(pieces []object.Piece) (*object.Module, error) {
	l := &linker{unit: u, tableAt: map[object.Symbol]uint32{}}
	pieces, err := l.gather(pieces)
	if err != nil {
		return nil, err
	}
	if err := l.place(pieces); err != nil {
		return nil, err
	}
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			amd64.Patch(l.out.Code, l.out.Funcs[i].Start+r.At, l.address(r.Symbol))
		}
	}
	for _, symbol := range l.tableList {
		start := l.tableAt[symbol]
		for i := range u.lowered.FixedTable {
			target := l.address(u.lowered.CallTarget(symbol-object.FirstCallTable, i))
			binary.LittleEndian.PutUint32(l.out.Code[int(start)+4*i:], target-start)
		}
	}
	out := l.out
	return &out, nil
}

// gather lists the call tables that pieces use, and appends the helpers.
func (l *linker) gather(pieces []object.Piece) ([]object.Piece, error) {
	var used [object.NumHelpers]bool
	use := func(helper object.Symbol) { used[helper-object.FirstHelper] = true }
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			if r.Symbol < object.FirstHelper {
				continue
			}
			if r.Symbol < object.FirstCallTable {
				use(r.Symbol)
			} else if _, seen := l.tableAt[r.Symbol]; !seen {
				l.tableAt[r.Symbol], l.tableList = 0, append(l.tableList, r.Symbol)
				use(object.HelperNullEntry)
				use(object.HelperWrongType)
				use(object.TrapStub)
			}
		}
	}
	for i, compiled := range helpers {
		if !used[i] {
			continue
		}
		piece, err := compiled()
		if err != nil {
			return nil, err
		}
		l.helperAt[i], pieces = len(pieces), append(pieces, piece)
	}
	return pieces, nil
}

func (l *linker) place(pieces []object.Piece) error {
	out := &l.out
	out.Funcs = make([]object.Func, len(pieces))
	size, events := uint64(0), 0
	for i := range pieces {
		out.Funcs[i] = pieces[i].Func
		out.Funcs[i].Start = uint32(size)
		size = (size + uint64(len(pieces[i].Code)) + amd64.FuncAlign - 1) &^ (amd64.FuncAlign - 1)
		events += len(pieces[i].Events)
	}
	for _, symbol := range l.tableList {
		l.tableAt[symbol] = uint32(size)
		size += 4 * uint64(len(l.lowered.FixedTable))
	}
	if size > math.MaxInt32 {
		return ErrTooLarge
	}
	out.Code, out.Events = make([]byte, size), make([]byte, 0, events)
	for i := range pieces {
		p, f := &pieces[i], &out.Funcs[i]
		copy(out.Code[f.Start:], p.Code)
		f.Events, f.Inlined = uint32(len(out.Events)), uint32(len(out.Inlined))
		out.Events, out.Inlined = append(out.Events, p.Events...), append(out.Inlined, p.Inlined...)
		for _, call := range p.Calls {
			if call.PC += f.Start; call.Handler != 0 {
				call.Handler += f.Start
			}
			call.Refs += uint32(len(out.RefSlots))
			out.Calls = append(out.Calls, call)
		}
		out.RefSlots = append(out.RefSlots, p.RefSlots...)
	}
	return nil
}

func (l *linker) address(symbol object.Symbol) uint32 {
	switch {
	case symbol >= object.FirstCallTable:
		return l.tableAt[symbol]
	case symbol >= object.FirstHelper:
		return l.out.Funcs[l.helperAt[symbol-object.FirstHelper]].Start
	}
	return l.out.Funcs[symbol-l.Imported[wasm.ExternFunc]].Start
}
