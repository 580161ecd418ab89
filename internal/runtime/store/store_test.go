package store

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/internal/ssa"
)

// idleMachine runs no code. What takes a real one is tested in package tamarack.
type idleMachine struct{}

func (idleMachine) Call(context.Context, *Func, []uint64) error { return nil }
func (idleMachine) Roots(func(uint32) uint32)                   {}
func (idleMachine) HostEntry(*canon.Type) uint64                { return 0xe0 }
func (idleMachine) AppendTrace(frames []Frame) []Frame          { return frames }
func (idleMachine) Interrupt()                                  {}
func (idleMachine) YieldEntry() uint64                          { return 0 }
func (idleMachine) MemoryMoved()                                {}
func (idleMachine) Save() SavedFrames                           { return nil }
func (idleMachine) Words(func(uint64))                          {}
func (idleMachine) Forget()                                     {}
func (idleMachine) Rest()                                       {}
func (idleMachine) Entry(function uint32) uint64                { return 0xf00 + uint64(function) }

func testLimits(heap uint64) Limits {
	return Limits{Memory: 1 << 40, TableElements: 1 << 30, Heap: heap}
}

func newStore(t testing.TB) *Store {
	s := new(Store)
	s.Init(Config{NewMachine: func(*Store) Machine { return idleMachine{} }, Limits: testLimits(8 << 20), Stress: true})
	t.Cleanup(s.Close)
	t.Cleanup(must(s.Enter(t.Context(), nil)).Leave)
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func instantiate(t testing.TB, s *Store, source string, imports ...Extern) *Instance {
	t.Helper()
	decoded := must(binary.Decode(binary.Encode(must(wat.Parse([]byte(source))))))
	valid := must(validate.Validate(t.Context(), decoded))
	m := NewModule(valid, layout.ContextOf(valid), idleMachine{})
	in := must(s.Instantiate(m, NewImports(m, imports), MemoryOptions{}))
	if err := in.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestContextsFollowTheStore(t *testing.T) {
	s := newStore(t)
	first := instantiate(t, s, `(memory 1) (table 0 funcref) (global (export "g") (mut i64) (i64.const 7)) (func)`)
	second := instantiate(t, s, `(import "" "" (global (mut i64))) (type $a (array i8))
		(global anyref (array.new_default $a (i32.const 1)))`, first.Globals[0])
	for range 100 {
		s.NewFunc(&HostFunc{Type: first.Func(0).Type})
		s.NewTag(first.Func(0).Type)
	}
	s.Heap.Collect()
	at, f := first.Module.Layout, first.Func(0)
	for offset, want := range map[uint32]uint64{
		layout.MemoryBase:                  raw.Address(&first.Memories[0].Bytes()[0]),
		layout.HostEntry:                   0xe0,
		layout.FuncRecords:                 raw.Address(s.Record(0)),
		layout.Descriptors:                 raw.Address(&s.descriptors[0]),
		layout.HeapBase:                    raw.Address(&s.Heap.Bytes[0]),
		at.Memory(0) + layout.MemoryLength: raw.Address(&first.Memories[0].length),
		at.Table(0):                        raw.Address(&first.Tables[0].header),
		at.Global(0):                       7,
	} {
		if got := first.context[offset/8]; got != want {
			t.Errorf("offset %d holds %#x, want %#x", offset, got, want)
		}
	}
	if second.context[second.Module.Layout.Global(0)/8] != first.Context+uint64(at.Global(0)) {
		t.Error("an imported global is not the address of the exporter's cell")
	}
	want := layout.FuncRecord{Code: 0xf00, Context: first.Context, Memory: first.context[0], Type: first.Type(0).ID, Self: f.Ref}
	if *s.Record(f.Ref) != want || s.Func(f.Ref) != f || first.Tables[0].header.Elems == 0 {
		t.Errorf("record %+v, want %+v; table %+v", *s.Record(f.Ref), want, first.Tables[0].header)
	}
}

func TestDescriptorsListAncestors(t *testing.T) {
	source := "(type (sub (struct)))"
	for _, super := range "0123456789" {
		source += "(type (sub " + string(super) + " (struct)))"
	}
	s := newStore(t)
	in := instantiate(t, s, source)
	for _, depth := range []uint32{10, 1} {
		id, want := in.Type(depth).ID, []uint32{layout.KindStruct, depth}
		for i := range depth + 1 {
			want = append(want, in.Type(i).ID)
		}
		want = append(want, make([]uint32, max(0, minDescriptor-len(want)))...)
		if got := s.descriptors[id/4:][:len(want)]; !slices.Equal(got, want) {
			t.Errorf("depth %d: %v, want %v", depth, got, want)
		}
	}
}

func TestLongOperationsEqualShortOnes(t *testing.T) {
	in := instantiate(t, newStore(t), `(memory 16)`)
	random := rand.New(rand.NewPCG(1, 2))
	memory := in.Memories[0].Bytes()
	size := uint64(len(memory))
	for range 30 {
		for i := 0; i < len(memory); i += 7 {
			memory[i] = byte(random.Uint32())
		}
		want := bytes.Clone(memory)
		length := random.Uint64N(size)
		to, from := random.Uint64N(size-length+1), random.Uint64N(size-length+1)
		op := ssa.MemoryCopy
		copy(want[to:to+length], memory[from:])
		if random.IntN(3) == 0 {
			op = ssa.MemoryFill
			copy(want[to:], bytes.Repeat([]byte{byte(from)}, int(length)))
		}
		if err := in.Perform(t.Context(), op, 0, 0, 0, []uint64{to, from, length}); err != nil || !bytes.Equal(memory, want) {
			t.Fatalf("%v %d %d %d differs; error %v", op, to, from, length, err)
		}
	}
}

func TestLongOperationsWatchContext(t *testing.T) {
	s := newStore(t)
	in := instantiate(t, s, `(memory 16) (table 600000 funcref) (type (array (mut i64)))`)
	array := s.Heap.NewHandle(must(s.NewArray(in.Type(0), 100_000)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, op := range []ssa.Op{ssa.MemoryFill, ssa.MemoryCopy, ssa.TableFill, ssa.TableCopy, ssa.ArrayNew, ssa.ArrayFill, ssa.ArrayCopy} {
		slots := []uint64{1, 0, 590_000}
		ref := uint64(array.Ref)
		switch op {
		case ssa.ArrayNew:
			slots = []uint64{1, 100_000}
		case ssa.ArrayFill:
			slots = []uint64{ref, 0, 1, 100_000}
		case ssa.ArrayCopy:
			slots = []uint64{ref, 1, ref, 0, 99_999}
		}
		if err := in.Perform(ctx, op, 0, 0, 0, slots); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: %v", op, err)
		}
	}
}

func TestRangesDoNotWrap(t *testing.T) {
	in := instantiate(t, newStore(t), `(memory i64 1 1 shared) (table i64 1 funcref)`)
	const last = 1<<64 - 1
	for _, c := range []struct {
		op    ssa.Op
		imm   uint64
		slots []uint64
		want  error
	}{
		{ssa.MemoryFill, 0, []uint64{last, 0, 2}, trap.MemoryOutOfBounds},
		{ssa.MemoryFill, 0, []uint64{2, 0, last}, trap.MemoryOutOfBounds},
		{ssa.MemoryFill, 0, []uint64{1 << 32, 0, 1}, trap.MemoryOutOfBounds},
		{ssa.MemoryFill, 0, []uint64{1 << 16, 0, 0}, nil},
		{ssa.MemoryCopy, 0, []uint64{0, last, 2}, trap.MemoryOutOfBounds},
		{ssa.TableCopy, 0, []uint64{1 << 32, 0, 1}, trap.TableOutOfBounds},
		{ssa.AtomicNotify, last - 3, []uint64{8, 1}, trap.MemoryOutOfBounds},
		{ssa.AtomicNotify, 1, []uint64{8, 1}, trap.UnalignedAtomic},
	} {
		if err := in.Perform(t.Context(), c.op, ssa.I32, 0, c.imm, c.slots); err != c.want {
			t.Errorf("%v %x: %v, want %v", c.op, c.slots, err, c.want)
		}
	}
	for op, slots := range map[ssa.Op][]uint64{ssa.MemoryGrow: {1 << 48}, ssa.TableGrow: {0, last}} {
		if err := in.Perform(t.Context(), op, 0, 0, 0, slots); err != nil || slots[0] != last {
			t.Errorf("%v gave %d, %v", op, slots[0], err)
		}
	}
}

func TestAllocateLeavesAStretchUnlessStressed(t *testing.T) {
	for _, stress := range []bool{false, true} {
		s := new(Store)
		s.Init(Config{NewMachine: func(*Store) Machine { return idleMachine{} }, Limits: testLimits(1 << 20), Stress: stress})
		defer s.Close()
		in, slots := instantiate(t, s, ``), []uint64{24}
		if err := in.Perform(t.Context(), ssa.Allocate, 0, 0, 0, slots); err != nil || slots[0] == 0 {
			t.Fatalf("got %d, %v", slots[0], err)
		}
		if next := s.Heap.TryAllocate(16 << 10); stress && next != 0 || !stress && uint64(next) != slots[0]+24 {
			t.Errorf("stress %v: after %d comes %d", stress, slots[0], next)
		}
		if err := in.Perform(t.Context(), ssa.Allocate, 0, 0, 0, []uint64{1 << 35}); err != trap.HeapExhausted {
			t.Errorf("a huge object: %v", err)
		}
	}
}

func TestArraysFromSegments(t *testing.T) {
	s := newStore(t)
	in := instantiate(t, s, `(type (array (mut i16))) (type (array funcref)) (data "abcde") (elem func 0) (func)`)
	slots := []uint64{1, 2}
	if err := in.Perform(t.Context(), ssa.ArrayNewData, 0, 0, 0, slots); err != nil {
		t.Fatal(err)
	}
	if got := string(s.Heap.Bytes[slots[0]+layout.ArrayElems:][:4]); got != "bcde" {
		t.Errorf("the array holds %q", got)
	}
	for _, step := range []struct {
		op    ssa.Op
		aux   uint32
		slots []uint64
		want  error
	}{
		{ssa.ArrayNewData, 0, []uint64{0, 1 << 31}, trap.MemoryOutOfBounds},
		{ssa.ArrayInitData, 0, []uint64{0, 0, 0, 0}, trap.NullArray},
		{ssa.DataDrop, 0, nil, nil},
		{ssa.ArrayNewData, 0, []uint64{0, 1}, trap.MemoryOutOfBounds},
		{ssa.ArrayNewElem, 1, []uint64{0, 1}, nil},
		{ssa.ElemDrop, 0, nil, nil},
		{ssa.ArrayNewElem, 1, []uint64{0, 1}, trap.TableOutOfBounds},
	} {
		if err := in.Perform(t.Context(), step.op, 0, step.aux, 0, step.slots); err != step.want {
			t.Errorf("%v %v: %v, want %v", step.op, step.slots, err, step.want)
		}
	}
}

func TestGuardFaults(t *testing.T) {
	if !vmem.Roomy() {
		t.Skip("skipped: this process has too little address space for guards")
	}
	m := must(newStore(t).NewMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1, HasMax: true}}))
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	faults := func(p *byte) (faulted bool) {
		defer func() { faulted = recover() != nil }()
		*p = 1
		return false
	}
	for address, want := range map[uint64]bool{1<<16 - 1: false, 1 << 16: true, 1 << 32: true, 2*(1<<32-1) + 15: true} {
		if faults(&m.data[address]) != want {
			t.Errorf("a fault at %#x should be %v", address, want)
		}
	}
}

// BenchmarkEntry measures what the store adds to a machine's calls in each direction.
func BenchmarkEntry(b *testing.B) {
	s := newStore(b)
	s.Stress = false
	in := instantiate(b, s, `(func)`)
	b.Run("guest", func(b *testing.B) {
		name := &FuncName{Instance: in}
		s.LeaveOutermost()
		defer s.TryEnter()
		for b.Loop() {
			must(name.CallScalars(b.Context(), 1, 2, 0, 0, 0, 0))
		}
	})
	host := s.NewFunc(&HostFunc{Type: in.Func(0).Type, Host: func(*Caller, []uint64) error { return nil }})
	b.Run("host", func(b *testing.B) {
		for b.Loop() {
			must(0, s.CallHost(host, nil))
		}
	})
}
