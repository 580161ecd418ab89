package machcode_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func randomEvents(r *rand.Rand) (events []machcode.Event, size uint32) {
	for range r.IntN(30) {
		size += []uint32{0, 1, 31, 32, 5000}[r.IntN(5)]
		e := machcode.Event{PC: size, Kind: machcode.EventKind(r.IntN(3))}
		e.Value = []uint32{0, r.Uint32N(200), r.Uint32(), uint32(ssa.FirstInlined), machcode.UnknownDepth}[r.IntN(5)]
		if e.Kind == machcode.TrapPoint {
			e.Trap = trap.Code(1 + r.IntN(20))
		}
		events = append(events, e)
	}
	return events, size + 2
}

func replay(events []machcode.Event, pc uint32) (s machcode.State) {
	for _, e := range events {
		if e.PC <= pc && e.Kind == machcode.Depth {
			s.Depth = e.Value
		} else if e.PC <= pc {
			s.Pos, s.Trap, s.Exact = ssa.Pos(e.Value), e.Trap, e.PC == pc
		}
	}
	return s
}

func TestStateAt(t *testing.T) {
	r := rand.New(rand.NewPCG(0, 0))
	var m machcode.Module
	var all [][]machcode.Event
	for start := uint32(0); len(all) < 300; {
		events, size := randomEvents(r)
		m.Funcs = append(m.Funcs, machcode.Func{Start: start, Events: uint32(len(m.Events))})
		m.Events, all, start = machcode.AppendEvents(m.Events, events), append(all, events), start+size
	}
	for function, events := range all {
		for _, e := range append(events, machcode.Event{}) {
			for _, pc := range []uint32{max(e.PC, 1) - 1, e.PC, e.PC + 1} {
				at := m.Funcs[function].Start + pc
				if got, want := m.StateAt(m.FuncAt(at), at), replay(events, pc); got != want {
					t.Fatalf("function %d at %d has the state %+v, want %+v", function, pc, got, want)
				}
			}
		}
	}
}

var sample = machcode.Module{
	Code:     []byte("machine code"),
	Events:   []byte{3, 3},
	Funcs:    []machcode.Func{{FrameSize: 1, Popped: 2}, {Start: 8, FrameSize: 3, Popped: 4, Events: 1, Inlined: 1}},
	Calls:    []machcode.Call{{PC: 2, Handler: 5, Popped: 6, NumRefs: 1}, {PC: 9, Refs: 1, NumRefs: 2}},
	RefSlots: []uint32{8, 16, 24},
	Inlined:  ssa.Inlinings{{Start: ssa.FirstInlined, Offset: 100, Call: 1}, {Start: ssa.FirstInlined, Offset: 200, Call: 2}},
}

func TestCallAt(t *testing.T) {
	for pc, want := range map[uint32]machcode.Call{1: {PC: 1}, 2: sample.Calls[0], 3: {PC: 3}, 9: sample.Calls[1], 10: {PC: 10}} {
		if got := sample.CallAt(pc); got != want {
			t.Errorf("CallAt(%d) = %+v, want %+v", pc, got, want)
		}
	}
}

func TestEachFunctionHasItsOwnInlinings(t *testing.T) {
	for function, want := range [][]uint32{{103, 1}, {203, 2}} {
		if got := sample.Offsets(nil, function, ssa.FirstInlined+3); !slices.Equal(got, want) {
			t.Errorf("function %d has the offsets %v, want %v", function, got, want)
		}
	}
}

func TestEncoding(t *testing.T) {
	data, err := sample.AppendBinary(nil)
	if err != nil {
		t.Fatal(err)
	}
	var m machcode.Module
	if err := m.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(m, sample) {
		t.Errorf("decoded %+v, %v", m, err)
	}
	for size := range len(data) {
		if m.UnmarshalBinary(data[:size]) == nil {
			t.Errorf("the first %d of %d bytes decode", size, len(data))
		}
	}
}

func TestRequests(t *testing.T) {
	for op := range ssa.NumOps {
		for _, shape := range []ssa.Type{ssa.Void, ssa.I32, ssa.I64} {
			if r := machcode.NewRequest(op, shape); r.Op() != op || r.Shape() != shape || r >= machcode.MaxRequest {
				t.Errorf("%v.%v is the request %#x", shape, op, r)
			}
		}
	}
}
