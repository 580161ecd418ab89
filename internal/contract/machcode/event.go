package machcode

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Events say what holds from some instruction of a function on. They are read
// only to unwind a stack, so they are stored small rather than for search:
// each is a varint of the distance from the event before and the kind, then a
// varint of what changed. The position of a trap is followed by its code.

// An EventKind says what an Event changes.
type EventKind uint8

// The kinds of event.
const (
	Position  EventKind = iota // for an access to linear memory, or a call
	TrapPoint                  // for a call that reports a trap; with trap.None, for other code from here on
	Depth
	endOfEvents
	kindBits = 2
)

// UnknownDepth is the Depth while a tail call moves the return address.
const UnknownDepth = 1<<32 - 1

// InLinkRegister is the Depth where a call leaves the return address in a register
// and the callee has not stored it. It is minus eight, as if it lay below the stack.
const InLinkRegister = 1<<32 - 8

// An Event is a change at a PC, which counts from the start of its function.
type Event struct {
	PC    uint32
	Kind  EventKind
	Trap  trap.Code
	Value uint32 // the position or the depth
}

// AppendEvents encodes the events of one function, which are in order of PC. Each starts with a
// varint of its kind and its distance from the one before. A depth follows as it is, and a
// position as the difference from the last one. A trap point ends with its trap, in one byte.
func AppendEvents(out []byte, events []Event) []byte {
	var pc, pos uint32
	for _, e := range events {
		out = binary.AppendUvarint(out, uint64(e.PC-pc)<<kindBits|uint64(e.Kind))
		pc = e.PC
		if e.Kind == Depth {
			out = binary.AppendUvarint(out, uint64(e.Value))
			continue
		}
		out = binary.AppendVarint(out, int64(int32(e.Value-pos)))
		pos = e.Value
		if e.Kind == TrapPoint {
			out = append(out, byte(e.Trap))
		}
	}
	return append(out, byte(endOfEvents))
}

// ReadEvents yields those of the function whose encoded events come first.
func ReadEvents(events []byte) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var pc, pos uint32
		for {
			head, n := binary.Uvarint(events)
			events = events[n:]
			pc += uint32(head >> kindBits)
			e := Event{PC: pc, Kind: EventKind(head & (1<<kindBits - 1))}
			switch e.Kind {
			case endOfEvents:
				return
			case Depth:
				depth, n := binary.Uvarint(events)
				events = events[n:]
				e.Value = uint32(depth)
			default:
				delta, n := binary.Varint(events)
				events = events[n:]
				pos += uint32(delta)
				e.Value = pos
				if e.Kind == TrapPoint {
					e.Trap = trap.Code(events[0])
					events = events[1:]
				}
			}
			if !yield(e) {
				return
			}
		}
	}
}

// WithUnknownDepth returns a copy of a function's encoded events that ends in an
// UnknownDepth at a PC beyond them.
func WithUnknownDepth(events []byte, pc uint32) []byte {
	return AppendEvents(nil, append(slices.Collect(ReadEvents(events)), Event{PC: pc, Kind: Depth, Value: UnknownDepth}))
}

// A State is what the events up to some instruction amount to.
type State struct {
	Pos   ssa.Pos // zero in a helper
	Trap  trap.Code
	Depth uint32 // how far the return address is above the stack pointer
	// Exact says that the position is that of this very instruction.
	Exact bool
}

// StateAt returns the state at the instruction of function that includes pc.
func (m *Module) StateAt(function int, pc uint32) State {
	var s State
	f := &m.Funcs[function]
	for e := range ReadEvents(m.Events[f.Events:]) {
		at := f.Start + e.PC
		switch {
		case at > pc:
			return s
		case e.Kind == Depth:
			s.Depth = e.Value
		default:
			s.Pos = ssa.Pos(e.Value)
			s.Trap = e.Trap
			s.Exact = at == pc && (e.Kind == Position || e.Trap != trap.None)
		}
	}
	return s
}
