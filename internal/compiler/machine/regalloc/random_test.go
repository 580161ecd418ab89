package regalloc_test

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/ssa"
)

var functions = flag.Uint64("functions", 3000, "how many random functions to allocate")

// allocate allocates f and checks the result.
func allocate(a *regalloc.Allocator, f *mach.Func) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	given := slices.Clone(f.Operands)
	a.Allocate(f)
	for i, o := range given {
		if (o.Constraint == mach.Fixed || o.Value == ssa.None) && f.Operands[i] != o {
			return fmt.Errorf("the operand %+v became %+v", o, f.Operands[i])
		}
	}
	return check.Allocation(f)
}

func TestRandomFunctions(t *testing.T) {
	var a regalloc.Allocator
	for seed := range *functions {
		size := 1 + int(seed%40)
		if err := allocate(&a, generate(seed, size)); err != nil {
			t.Errorf("seed %d, size %d: %v", seed, size, err)
			reportSmallest(t, size)
			return
		}
	}
}

func TestBanishedValues(t *testing.T) {
	regalloc.BanishEagerly(t, 3)
	var a regalloc.Allocator
	planted := 0
	for seed := range *functions / 4 {
		f := generate(seed, 1+int(seed%40))
		if err := allocate(&a, f); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		// A number in a pinned slot would be taken for a reference.
		if at := slices.IndexFunc(f.Moves, func(m mach.Move) bool { return f.Pinned && m.To == f.RefSlots[0] }); at >= 0 {
			f.Moves[at].Type = ssa.I64
			planted++
			if check.Allocation(f) == nil {
				t.Fatalf("seed %d: the checker lets a number into a pinned slot", seed)
			}
		}
	}
	if planted == 0 {
		t.Error("no function had its references pinned")
	}
}

// reportSmallest shows the shortest failing function among many with few blocks.
func reportSmallest(t *testing.T, maxSize int) {
	var smallest *mach.Func
	var fault string
	for size := 1; size <= maxSize && smallest == nil; size++ {
		for seed := range uint64(3000) {
			f := generate(seed, size)
			if smallest != nil && len(f.Operands) >= len(smallest.Operands) {
				continue
			}
			if err := allocate(new(regalloc.Allocator), f); err != nil {
				smallest, fault = f, fmt.Sprintf("seed %d, size %d: %v", seed, size, err)
			}
		}
	}
	if smallest != nil {
		t.Errorf("a small failure is %s\n%s", fault, listing(smallest))
	}
}

func TestLargeFunctions(t *testing.T) {
	for seed, size := range []int{300, 1000, 18000} {
		if err := allocate(new(regalloc.Allocator), generate(uint64(seed), size)); err != nil {
			t.Errorf("size %d: %v", size, err)
		}
	}
}

func TestResultDoesNotDependOnEarlierFunctions(t *testing.T) {
	var used regalloc.Allocator
	for seed := range uint64(200) {
		size := 1 + int(seed*7%30)
		f, g := generate(seed, size), generate(seed, size)
		used.Allocate(f)
		new(regalloc.Allocator).Allocate(g)
		if listing(f) != listing(g) {
			t.Fatalf("seed %d: a used allocator gives\n%s\nand a new one\n%s", seed, listing(f), listing(g))
		}
	}
}

// listing prints f with as much of its allocation as there is.
func listing(f *mach.Func) string {
	var s strings.Builder
	c := f.Convention
	fmt.Fprintf(&s, "allocatable %x, callee-saved %x, scratch %v; saved %x, %d bytes of slots\n", c.Allocatable, c.CalleeSaved, c.Scratch, f.Saved, f.SlotBytes)
	complete := len(f.Order) == len(f.IR.Blocks)
	moves := func(moves []mach.Move) {
		for _, m := range moves {
			fmt.Fprintf(&s, "        %v %v -> %v%s\n", m.Type, m.From, m.To, map[bool]string{true: " and back"}[m.Swap])
		}
	}
	for _, b := range f.IR.Blocks {
		fmt.Fprintf(&s, "block %d, cold %v:\n", b.ID, f.Graph.Cold[b.ID])
		for _, phi := range f.IR.Phis(b) {
			fmt.Fprintf(&s, "  v%d %v = phi %v\n", phi, f.IR.TypeOf(phi), f.IR.Args(phi))
		}
		for i := f.Code[b.ID].Start; i < f.Code[b.ID].End; i++ {
			if complete {
				moves(f.MovesBefore(i))
			}
			fmt.Fprintf(&s, "  %d: flags %04b", i, f.Insts[i].Flags)
			for _, o := range f.OperandsOf(&f.Insts[i]) {
				role, constraint := [...]string{"use", "def", "early"}[o.Role], [...]string{"", " anywhere", " fixed", " tied"}[o.Constraint]
				constant := map[ssa.Op]string{ssa.Const: " const"}[f.IR.Inst(o.Value).Op]
				fmt.Fprintf(&s, " (%s%s v%d %v%s in %v)", role, constraint, o.Value, f.IR.TypeOf(o.Value), constant, o.Loc)
			}
			if complete && f.Insts[i].Flags&mach.Call != 0 {
				fmt.Fprint(&s, " references ", f.StackMap(i))
			}
			s.WriteByte('\n')
		}
		for i, e := range b.Succs {
			fmt.Fprintf(&s, "  to block %d as predecessor %d\n", e.Block.ID, e.Index)
			if complete {
				moves(f.EdgeMoves(b, i))
			}
		}
	}
	return s.String()
}
