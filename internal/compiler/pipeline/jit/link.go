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

// A linker lays out pieces, then the helpers and the call tables that they use.
type linker struct {
	*unit
	out       machcode.Module
	room      machcode.Room
	function  func(index uint32) uint32 // returns where calls of a function go
	helperAt  [machcode.NumHelpers]int  // indices in out.Funcs
	used      [machcode.NumHelpers]bool
	tableAt   map[machcode.Symbol]uint32
	tableList []machcode.Symbol
}

func (u *unit) newLinker(function func(uint32) uint32) *linker {
	return &linker{unit: u, room: machcode.OnHeap, function: function, tableAt: map[machcode.Symbol]uint32{}}
}

// linkWhole links the pieces of all defined functions.
func (u *unit) linkWhole(pieces []machcode.Piece, room machcode.Room) (*machcode.Module, error) {
	l := u.newLinker(nil)
	l.room = room
	l.function = func(index uint32) uint32 { return l.out.Funcs[index-u.Imported[wasm.ExternFunc]].Start }
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			if r.Symbol >= machcode.FirstHelper {
				l.use(r.Symbol)
			}
		}
	}
	return l.link(pieces)
}

// use has a helper or a call table included.
func (l *linker) use(symbol machcode.Symbol) {
	if symbol < machcode.FirstCallTable {
		l.used[symbol-machcode.FirstHelper] = true
	} else if _, seen := l.tableAt[symbol]; !seen {
		l.tableAt[symbol], l.tableList = 0, append(l.tableList, symbol)
		l.use(machcode.HelperNullEntry)
		l.use(machcode.HelperWrongType)
		l.use(machcode.TrapStub)
	}
}

func (l *linker) link(pieces []machcode.Piece) (*machcode.Module, error) {
	for i, compiled := range helpersFor(l.options) {
		if !l.used[i] {
			continue
		}
		piece, err := compiled()
		if err != nil {
			return nil, err
		}
		l.helperAt[i], pieces = len(pieces), append(pieces, piece)
	}
	pieces = l.withVeneers(pieces)
	if err := l.place(pieces); err != nil {
		return nil, err
	}
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			if at, to := l.out.Funcs[i].Start+r.At, l.address(r.Symbol); r.Kind == machcode.RelocVeneer {
				l.options.Target.AppendVeneer(l.out.Code[:at], int32(to-at))
			} else {
				l.options.Target.Patch(l.out.Code, at, to)
			}
		}
	}
	for _, symbol := range l.tableList {
		start := l.tableAt[symbol]
		for i := range l.lowered.FixedTable {
			target := l.address(l.lowered.CallTarget(symbol-machcode.FirstCallTable, i))
			binary.LittleEndian.PutUint32(l.out.Code[int(start)+4*i:], target-start)
		}
	}
	out := l.out
	return &out, nil
}

func (l *linker) place(pieces []machcode.Piece) error {
	out := &l.out
	out.Funcs = make([]machcode.Func, len(pieces))
	var size uint64
	var events, calls, refSlots, inlined int
	for i := range pieces {
		out.Funcs[i] = pieces[i].Func
		out.Funcs[i].Start = uint32(size)
		size = l.alignFunc(size + uint64(len(pieces[i].Code)))
		events += len(pieces[i].Events)
		calls += len(pieces[i].Calls)
		refSlots += len(pieces[i].RefSlots)
		inlined += len(pieces[i].Inlined)
	}
	for _, symbol := range l.tableList {
		l.tableAt[symbol] = uint32(size)
		size += 4 * uint64(len(l.lowered.FixedTable))
	}
	size = l.alignFunc(size)
	if size > math.MaxInt32 {
		return ErrTooLarge
	}
	code, err := l.room(int(size))
	if err != nil {
		return err
	}
	out.Code = code
	out.Events = slices.Grow(out.Events, events)
	out.Calls = slices.Grow(out.Calls, calls)
	out.RefSlots = slices.Grow(out.RefSlots, refSlots)
	out.Inlined = slices.Grow(out.Inlined, inlined)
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

func (l *linker) address(symbol machcode.Symbol) uint32 {
	switch {
	case symbol >= machcode.FirstCallTable:
		return l.tableAt[symbol]
	case symbol >= machcode.FirstHelper:
		return l.out.Funcs[l.helperAt[symbol-machcode.FirstHelper]].Start
	}
	return l.function(symbol)
}

func (u *unit) alignFunc(size uint64) uint64 { return size + -size%uint64(u.options.Target.FuncAlign) }
