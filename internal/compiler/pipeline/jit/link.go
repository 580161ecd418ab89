package jit

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// ErrTooLarge reports a module whose code would be beyond the reach of its calls.
var ErrTooLarge = errors.New("the module's machine code exceeds 2 GiB")

// A linker lays out pieces, then the helpers and the call tables that they use, and then fills in
// the relocations.
//
// A call table replaces a wasm table that never changes, for the indirect calls of one type. Each
// entry is the distance from the table's start to a function, or to a helper that traps.
type linker struct {
	*unit
	out        machcode.Module
	room       machcode.Room
	functionAt func(index uint32) uint32 // returns where calls of a function go

	usesHelper  [machcode.NumHelpers]bool
	helperPiece [machcode.NumHelpers]int // indices in out.Funcs
	tables      []machcode.Symbol        // in order of first use
	tableAt     map[machcode.Symbol]uint32
}

const tableEntrySize = 4

func (u *unit) newLinker(functionAt func(uint32) uint32) *linker {
	return &linker{unit: u, room: machcode.OnHeap, functionAt: functionAt, tableAt: map[machcode.Symbol]uint32{}}
}

// linkWhole links the pieces of all defined functions.
func (u *unit) linkWhole(pieces []machcode.Piece, room machcode.Room) (*machcode.Module, error) {
	l := u.newLinker(nil)
	l.room = room
	l.functionAt = func(index uint32) uint32 { return l.out.Funcs[index-u.Imported[wasm.ExternFunc]].Start }
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			if r.Symbol >= machcode.FirstHelper {
				l.use(r.Symbol)
			}
		}
	}
	return l.link(pieces)
}

// use makes the module include a helper or a call table.
func (l *linker) use(symbol machcode.Symbol) {
	if symbol < machcode.FirstCallTable {
		l.usesHelper[symbol-machcode.FirstHelper] = true
		return
	}
	if _, seen := l.tableAt[symbol]; seen {
		return
	}
	l.tableAt[symbol] = 0 // until layOut
	l.tables = append(l.tables, symbol)
	l.use(machcode.HelperNullEntry)
	l.use(machcode.HelperWrongType)
	l.use(machcode.TrapStub)
}

func (l *linker) link(pieces []machcode.Piece) (*machcode.Module, error) {
	pieces, err := l.withHelpers(pieces)
	if err != nil {
		return nil, err
	}
	pieces = l.withVeneers(pieces)
	size := l.layOut(pieces)
	if size > math.MaxInt32 {
		return nil, ErrTooLarge
	}
	l.out.Code, err = l.room(int(size))
	if err != nil {
		return nil, err
	}
	l.copyPieces(pieces)
	l.relocate(pieces)
	l.fillTables()
	out := l.out // a copy, so that the module does not keep the linker alive
	return &out, nil
}

func (l *linker) withHelpers(pieces []machcode.Piece) ([]machcode.Piece, error) {
	for i, compiled := range helpersFor(l.options) {
		if !l.usesHelper[i] {
			continue
		}
		piece, err := compiled()
		if err != nil {
			return nil, err
		}
		l.helperPiece[i] = len(pieces)
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

// layOut gives each piece and each table its address, and returns the size of all.
func (l *linker) layOut(pieces []machcode.Piece) (size uint64) {
	l.out.Funcs = make([]machcode.Func, len(pieces))
	for i := range pieces {
		l.out.Funcs[i] = pieces[i].Func
		l.out.Funcs[i].Start = uint32(size)
		size = l.alignFunc(size + uint64(len(pieces[i].Code)))
	}
	for _, symbol := range l.tables {
		l.tableAt[symbol] = uint32(size)
		size += tableEntrySize * uint64(len(l.lowered.FixedTable))
	}
	return l.alignFunc(size)
}

// copyPieces copies the code, and joins the lists that describe each piece into the module's.
func (l *linker) copyPieces(pieces []machcode.Piece) {
	l.reserveLists(pieces)
	out := &l.out
	for i := range pieces {
		p, f := &pieces[i], &out.Funcs[i]
		copy(out.Code[f.Start:], p.Code)
		f.Events = uint32(len(out.Events))
		out.Events = append(out.Events, p.Events...)
		f.Inlined = uint32(len(out.Inlined))
		out.Inlined = append(out.Inlined, p.Inlined...)
		for _, call := range p.Calls {
			call.PC += f.Start
			if call.Handler != 0 {
				call.Handler += f.Start
			}
			call.Refs += uint32(len(out.RefSlots))
			out.Calls = append(out.Calls, call)
		}
		out.RefSlots = append(out.RefSlots, p.RefSlots...)
	}
}

func (l *linker) reserveLists(pieces []machcode.Piece) {
	var events, calls, refSlots, inlined int
	for i := range pieces {
		events += len(pieces[i].Events)
		calls += len(pieces[i].Calls)
		refSlots += len(pieces[i].RefSlots)
		inlined += len(pieces[i].Inlined)
	}
	out := &l.out
	out.Events = slices.Grow(out.Events, events)
	out.Calls = slices.Grow(out.Calls, calls)
	out.RefSlots = slices.Grow(out.RefSlots, refSlots)
	out.Inlined = slices.Grow(out.Inlined, inlined)
}

func (l *linker) relocate(pieces []machcode.Piece) {
	target := l.options.Target
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			at := l.out.Funcs[i].Start + r.At
			to := l.address(r.Symbol)
			if r.Kind == machcode.RelocVeneer {
				target.AppendVeneer(l.out.Code[:at], int32(to-at)) // overwrites the blank one
			} else {
				target.Patch(l.out.Code, at, to)
			}
		}
	}
}

func (l *linker) fillTables() {
	for _, symbol := range l.tables {
		start := l.tableAt[symbol]
		typeIndex := symbol - machcode.FirstCallTable
		for i := range l.lowered.FixedTable {
			callee := l.address(l.lowered.CallTarget(typeIndex, i))
			binary.LittleEndian.PutUint32(l.out.Code[int(start)+tableEntrySize*i:], callee-start)
		}
	}
}

func (l *linker) address(symbol machcode.Symbol) uint32 {
	switch {
	case symbol >= machcode.FirstCallTable:
		return l.tableAt[symbol]
	case symbol >= machcode.FirstHelper:
		return l.out.Funcs[l.helperPiece[symbol-machcode.FirstHelper]].Start
	}
	return l.functionAt(symbol)
}

// alignFunc rounds size up to where a function may start. The alignment is a power of two.
func (u *unit) alignFunc(size uint64) uint64 { return size + -size%uint64(u.options.Target.FuncAlign) }
