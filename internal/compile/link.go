package compile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/wasm"
)

// ErrTooLarge reports a module whose code would be beyond the reach of its calls.
var ErrTooLarge = errors.New("the module's machine code exceeds 2 GiB")

// A linker lays out pieces, then the helpers and the call tables that they use.
type linker struct {
	*unit
	out       object.Module
	room      object.Room
	function  func(index uint32) uint32 // returns where calls of a function go
	helperAt  [object.NumHelpers]int    // indices in out.Funcs
	used      [object.NumHelpers]bool
	tableAt   map[object.Symbol]uint32
	tableList []object.Symbol
}

func (u *unit) newLinker(function func(uint32) uint32) *linker {
	return &linker{unit: u, room: object.OnHeap, function: function, tableAt: map[object.Symbol]uint32{}}
}

// linkWhole links the pieces of all defined functions.
func (u *unit) linkWhole(pieces []object.Piece, room object.Room) (*object.Module, error) {
	l := u.newLinker(nil)
	l.room = room
	l.function = func(index uint32) uint32 { return l.out.Funcs[index-u.Imported[wasm.ExternFunc]].Start }
	for i := range pieces {
		for _, r := range pieces[i].Relocs {
			if r.Symbol >= object.FirstHelper {
				l.use(r.Symbol)
			}
		}
	}
	return l.link(pieces)
}

// use has a helper or a call table included.
func (l *linker) use(symbol object.Symbol) {
	if symbol < object.FirstCallTable {
		l.used[symbol-object.FirstHelper] = true
	} else if _, seen := l.tableAt[symbol]; !seen {
		l.tableAt[symbol], l.tableList = 0, append(l.tableList, symbol)
		l.use(object.HelperNullEntry)
		l.use(object.HelperWrongType)
		l.use(object.TrapStub)
	}
}

func (l *linker) link(pieces []object.Piece) (*object.Module, error) {
	options := Options{Target: l.options.Target, Checked: l.options.Checked, SelfPolling: l.options.SelfPolling}
	for i, compiled := range helpersFor(options) {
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
			if at, to := l.out.Funcs[i].Start+r.At, l.address(r.Symbol); r.Kind == object.RelocVeneer {
				l.options.Target.AppendVeneer(l.out.Code[:at], int32(to-at))
			} else {
				l.options.Target.Patch(l.out.Code, at, to)
			}
		}
	}
	for _, symbol := range l.tableList {
		start := l.tableAt[symbol]
		for i := range l.lowered.FixedTable {
			target := l.address(l.lowered.CallTarget(symbol-object.FirstCallTable, i))
			binary.LittleEndian.PutUint32(l.out.Code[int(start)+4*i:], target-start)
		}
	}
	out := l.out
	return &out, nil
}

func (l *linker) place(pieces []object.Piece) error {
	out := &l.out
	out.Funcs = make([]object.Func, len(pieces))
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

func (l *linker) address(symbol object.Symbol) uint32 {
	switch {
	case symbol >= object.FirstCallTable:
		return l.tableAt[symbol]
	case symbol >= object.FirstHelper:
		return l.out.Funcs[l.helperAt[symbol-object.FirstHelper]].Start
	}
	return l.function(symbol)
}

func (u *unit) alignFunc(size uint64) uint64 { return size + -size%uint64(u.options.Target.FuncAlign) }
