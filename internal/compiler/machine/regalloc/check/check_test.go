package check_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/regalloc/check"
	"github.com/tamarack/tamarack/internal/ssa"
)

var (
	r0, r1, r2, saved, unused, pinned = reg(0), reg(1), reg(2), reg(3), reg(4), reg(9)
	x0, x1, scratch                   = reg(16), reg(17), reg(18)

	convention = mach.Convention{
		Allocatable: [...]mach.RegSet{mach.SetOf(0, 1, 2, 3, 4), mach.SetOf(16, 17)},
		CalleeSaved: mach.SetOf(3, 4),
		Scratch:     [...]mach.Loc{mach.Vector: scratch},
	}
)

func reg(r mach.Reg) mach.Loc       { return r.Loc() }
func slot(at uint32) mach.Loc       { return mach.At(mach.Slot, at) }
func outgoing(at uint32) mach.Loc   { return mach.At(mach.Outgoing, at) }
func constant(v ssa.Value) mach.Loc { return mach.At(mach.Constant, uint32(v)) }

func use(v ssa.Value, in mach.Loc) mach.Operand { return mach.Operand{Value: v, Loc: in} }
func def(v ssa.Value, in mach.Loc) mach.Operand {
	return mach.Operand{Value: v, Loc: in, Role: mach.Def}
}
func early(v ssa.Value, in mach.Loc) mach.Operand {
	return mach.Operand{Value: v, Loc: in, Role: mach.EarlyDef}
}

func with(c mach.Constraint, o mach.Operand) mach.Operand {
	o.Constraint = c
	return o
}

// An assembly is an allocated function, written by hand block by block.
type assembly struct {
	mach.Func
	block         *ssa.Block
	pending       uint32 // the first move that has no place yet
	edges         map[ssa.Edge]mach.Range
	a, b, c       ssa.Value // I64s; a and b start in r0 and r1
	ref, vec, f64 ssa.Value // these start in r2, x0 and x1
}

func newAssembly() *assembly {
	s := &assembly{Func: mach.Func{IR: new(ssa.Func), Convention: &convention}, edges: map[ssa.Edge]mach.Range{}}
	s.IR.Reset()
	s.SlotBytes, s.Saved = 32, saved.Reg().Set()
	s.a, s.b, s.c, s.ref, s.vec, s.f64 = s.value(ssa.I64), s.value(ssa.I64), s.value(ssa.I64), s.value(ssa.Ref), s.value(ssa.V128), s.value(ssa.F64)
	s.start(s.IR.NewBlock())
	s.inst(0, def(s.a, r0), def(s.b, r1), def(s.ref, r2), def(s.vec, x0), def(s.f64, x1))
	return s
}

func (s *assembly) value(t ssa.Type) ssa.Value { return s.IR.Add(ssa.Inst{Op: ssa.Result, Type: t}) }

func (s *assembly) phi(b *ssa.Block, args ...ssa.Value) ssa.Value {
	v := s.IR.Add(ssa.Inst{Op: ssa.Phi, Type: s.IR.TypeOf(args[0])})
	s.IR.SetArgs(v, args)
	b.Insts = append(b.Insts, v)
	return v
}

// start begins a block. Blocks must be started in order.
func (s *assembly) start(b *ssa.Block) {
	s.block = b
	s.Code = append(s.Code, mach.Range{Start: uint32(len(s.Insts))})
}

func (s *assembly) move(t ssa.Type, from, to mach.Loc) {
	s.Moves = append(s.Moves, mach.Move{From: from, To: to, Type: t})
}

func (s *assembly) swap(t ssa.Type, a, b mach.Loc) {
	s.Moves = append(s.Moves, mach.Move{From: a, To: b, Type: t, Swap: true})
}

func (s *assembly) takeMoves() mach.Range {
	r := mach.Range{Start: s.pending, End: uint32(len(s.Moves))}
	s.pending = r.End
	return r
}

func (s *assembly) inst(flags mach.Flags, operands ...mach.Operand) {
	first := uint32(len(s.Operands))
	s.Operands = append(s.Operands, operands...)
	s.Insts = append(s.Insts, mach.Inst{Operands: mach.Range{Start: first, End: uint32(len(s.Operands))}, Flags: flags})
	s.Before, s.StackMaps = append(s.Before, s.takeMoves()), append(s.StackMaps, mach.Range{})
	s.Code[s.block.ID].End = uint32(len(s.Insts))
}

func (s *assembly) read(v ssa.Value, in mach.Loc) { s.inst(0, with(mach.Anywhere, use(v, in))) }

func (s *assembly) call(flags mach.Flags, refs ...mach.Loc) {
	s.inst(mach.Call | flags)
	s.StackMaps[len(s.Insts)-1] = mach.Range{Start: uint32(len(s.RefSlots)), End: uint32(len(s.RefSlots) + len(refs))}
	s.RefSlots = append(s.RefSlots, refs...)
}

func (s *assembly) end(op ssa.Op) {
	s.inst(0)
	s.block.Insts = append(s.block.Insts, s.IR.Add(ssa.Inst{Op: op}))
}

// edge adds an edge, with the moves since the last instruction or edge.
func (s *assembly) edge(to *ssa.Block) {
	s.edges[ssa.Edge{Block: s.block, Index: int32(len(s.block.Succs))}] = s.takeMoves()
	s.block.AddSucc(to)
}

func (s *assembly) finish() *mach.Func {
	s.end(ssa.Return)
	s.Graph.Analyze(s.IR)
	for _, b := range s.IR.Blocks {
		s.FirstEdge = append(s.FirstEdge, uint32(len(s.OnEdge)))
		for i := range b.Succs {
			s.OnEdge = append(s.OnEdge, s.edges[ssa.Edge{Block: b, Index: int32(i)}])
		}
	}
	if s.Order == nil {
		s.Order = s.IR.Blocks
	}
	return &s.Func
}

// loop appends a block that leads to itself, and starts the one after it. The
// moves that body leaves go on the back edge.
func (s *assembly) loop(body func(header *ssa.Block) (backEdge func())) {
	header, exit := s.IR.NewBlock(), s.IR.NewBlock()
	s.end(ssa.Jump)
	s.edge(header)
	s.start(header)
	backEdge := body(header)
	s.end(ssa.Branch)
	backEdge()
	s.edge(header)
	s.edge(exit)
	s.start(exit)
}

// invoke ends the block after its call, and starts the handler.
func (s *assembly) invoke() {
	returned, handler := s.IR.NewBlock(), s.IR.NewBlock()
	s.Saved = convention.CalleeSaved
	s.end(ssa.Invoke)
	s.edge(returned)
	s.edge(handler)
	s.start(returned)
	s.end(ssa.Return)
	s.start(handler)
}

// or returns right or, in the run that plants a fault, wrong.
func or[T any](planted bool, right, wrong T) T {
	if planted {
		return wrong
	}
	return right
}

// Each case writes a right allocation, or the same with one fault planted.
var cases = []struct {
	name, complaint string
	write           func(s *assembly, bad bool)
}{
	{"wrong register", "block 0, instruction 1: v1 is read from r1 but is not there: r1 holds [v2], and v1 is in [r0]", func(s *assembly, bad bool) {
		s.read(s.a, or(bad, r0, r1))
	}},
	{"overwritten by a definition", "not there", func(s *assembly, bad bool) {
		s.inst(0, def(s.c, or(bad, r1, r0)))
		s.read(s.a, r0)
	}},
	{"defined twice", "defined again", func(s *assembly, bad bool) { s.inst(0, def(or(bad, s.c, s.a), r0)) }},
	{"exchange by two moves", "not there", func(s *assembly, bad bool) {
		if bad {
			s.move(ssa.I64, r0, r1)
			s.move(ssa.I64, r1, r0)
		} else {
			s.swap(ssa.I64, r0, r1)
		}
		s.inst(0, use(s.a, r1), use(s.b, r0))
	}},
	{"swap that the target lacks", "cannot swap", func(s *assembly, bad bool) {
		s.swap(or(bad, ssa.I64, ssa.V128), or(bad, r0, x0), or(bad, r1, x1))
	}},
	{"narrow move", "not there", func(s *assembly, bad bool) {
		s.move(or(bad, ssa.I64, ssa.I32), r0, r1)
		s.read(s.a, r1)
	}},
	{"narrow spill of a vector", "not there", func(s *assembly, bad bool) {
		s.move(or(bad, ssa.V128, ssa.F64), x0, slot(0))
		s.read(s.vec, slot(0))
	}},
	{"wrong constant", "not there", func(s *assembly, bad bool) {
		s.read(s.IR.Const(ssa.I64, 1), constant(s.IR.Const(ssa.I64, or[uint64](bad, 1, 2))))
	}},
	{"value as a constant", "not a constant", func(s *assembly, bad bool) { s.read(s.a, or(bad, r0, constant(s.a))) }},
	{"constant written", "constant is written", func(s *assembly, bad bool) { s.move(ssa.I64, r0, or(bad, r1, constant(s.IR.Zero(ssa.I64)))) }},
	{"no location", "missing", func(s *assembly, bad bool) { s.inst(0, def(s.c, or(bad, r0, 0))) }},
	{"wrong class", "not a register that may be given", func(s *assembly, bad bool) { s.inst(0, def(s.c, or(bad, r0, x0))) }},
	{"pinned register written", "not a register that may be given", func(s *assembly, bad bool) { s.move(ssa.I64, r0, or(bad, r1, pinned)) }},
	{"operand in scratch", "scratch", func(s *assembly, bad bool) { s.inst(0, def(s.value(ssa.F32), or(bad, x0, scratch))) }},
	{"unsaved register defined", "not in Saved", func(s *assembly, bad bool) { s.inst(0, def(s.c, or(bad, saved, unused))) }},
	{"unsaved register swapped", "not in Saved", func(s *assembly, bad bool) { s.swap(ssa.I64, or(bad, saved, unused), r0) }},
	{"caller-saved register saved", "not callee-saved", func(s *assembly, bad bool) { s.Saved |= or(bad, unused, r0).Reg().Set() }},
	{"register operand in a slot", "must be in a register", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(0))
		s.inst(0, use(s.a, or(bad, r0, slot(0))))
	}},
	{"free operand among arguments", "rules out", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, outgoing(0))
		s.inst(mach.HasFixed, with(or(bad, mach.Fixed, mach.Anywhere), use(s.a, outgoing(0))))
	}},
	{"free operand of a call", "not fixed", func(s *assembly, bad bool) { s.inst(mach.Call, with(or(bad, mach.Fixed, mach.InReg), use(s.a, r0))) }},
	{"early definition over a use", "may not share", func(s *assembly, bad bool) { s.inst(0, or(bad, def, early)(s.c, r0), use(s.a, r0)) }},
	{"two definitions in one register", "may not share", func(s *assembly, bad bool) {
		s.inst(0, def(s.c, r0), def(s.value(ssa.I32), or(bad, r1, r0)))
	}},
	{"free operand in a fixed register", "may not share", func(s *assembly, bad bool) {
		s.inst(mach.HasFixed, with(mach.Fixed, def(s.c, r0)), with(or(bad, mach.Fixed, mach.InReg), use(s.a, r0)))
	}},
	{"tied copy over a use", "overwritten by the copy", func(s *assembly, bad bool) {
		s.inst(0, with(mach.Tied, def(s.c, or(bad, r2, r1))), use(s.a, r0), use(s.b, r1))
	}},
	{"tied to the second use", "overwritten by the copy", func(s *assembly, bad bool) {
		s.inst(or(bad, mach.Commutes, 0), with(mach.Tied, def(s.c, r1)), use(s.a, r0), use(s.b, r1))
	}},
	{"tied copy over an equal use", "overwritten by the copy", func(s *assembly, bad bool) {
		s.move(ssa.I64, or(bad, r0, r1), r2)
		s.inst(mach.Commutes, with(mach.Tied, def(s.c, r2)), use(s.a, r0), use(s.b, r1), use(or(bad, s.a, s.b), r2))
	}},
	{"scratch across a move in memory", "not there", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(0))
		s.move(ssa.V128, x0, scratch)
		s.move(ssa.I64, or(bad, r0, slot(0)), slot(8))
		s.move(ssa.V128, scratch, x1)
		s.read(s.vec, x1)
	}},
	{"scratch across a constant", "not there", func(s *assembly, bad bool) {
		s.move(ssa.V128, x0, scratch)
		s.move(ssa.I64, or(bad, r0, constant(s.IR.Zero(ssa.I64))), slot(8))
		s.move(ssa.V128, scratch, x1)
		s.read(s.vec, x1)
	}},
	{"word over a vector's upper half", "not there", func(s *assembly, bad bool) {
		s.move(ssa.V128, x0, slot(0))
		s.move(ssa.I64, r0, slot(or[uint32](bad, 16, 8)))
		s.read(s.vec, slot(0))
	}},
	{"vector over the next word", "not there", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(8))
		s.move(ssa.V128, x0, slot(or[uint32](bad, 16, 0)))
		s.read(s.a, slot(8))
	}},
	{"slot beyond the frame", "ends beyond", func(s *assembly, bad bool) { s.move(or(bad, ssa.F64, ssa.V128), x1, slot(24)) }},
	{"unaligned slot", "not aligned", func(s *assembly, bad bool) { s.move(ssa.I64, r0, slot(or[uint32](bad, 8, 4))) }},
	{"caller-saved across a call", "not there", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, saved)
		s.call(0)
		s.read(s.a, or(bad, saved, r0))
	}},
	{"argument across a call", "not there", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(0))
		s.move(ssa.I64, r0, outgoing(0))
		s.call(0)
		s.move(ssa.I64, or(bad, slot(0), outgoing(0)), r0)
		s.read(s.a, r0)
	}},
	{"reference in a register across a call", "not there", func(s *assembly, bad bool) {
		s.move(ssa.Ref, r2, saved)
		s.move(ssa.Ref, r2, slot(0))
		s.call(0, slot(0))
		s.read(s.ref, or(bad, slot(0), saved))
	}},
	{"reference in an unlisted slot", "not there", func(s *assembly, bad bool) {
		s.move(ssa.Ref, r2, slot(0))
		s.move(ssa.Ref, r2, slot(8))
		s.call(0, slot(0))
		s.read(s.ref, or(bad, slot(0), slot(8)))
	}},
	{"dead reference listed", "no live reference", func(s *assembly, bad bool) {
		s.move(ssa.Ref, r2, slot(0))
		s.read(s.ref, slot(0))
		s.call(0, slot(0))
		if !bad {
			s.read(s.ref, slot(0))
		}
	}},
	{"integer listed", "no live reference", func(s *assembly, bad bool) {
		s.move(ssa.I32, constant(s.IR.Zero(or(bad, ssa.Ref, ssa.I32))), slot(0))
		s.call(0, slot(0))
	}},
	{"slot listed twice", "twice", func(s *assembly, bad bool) {
		s.move(ssa.Ref, r2, slot(0))
		s.move(ssa.Ref, r2, slot(8))
		s.call(0, slot(0), or(bad, slot(8), slot(0)))
		s.read(s.ref, slot(0))
	}},
	{"register in a handler", "block 2", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, saved)
		s.move(ssa.I64, r0, slot(0))
		s.call(mach.Throws)
		s.invoke()
		s.read(s.a, or(bad, slot(0), saved))
	}},
	{"spill after the call that throws", "block 2", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(0))
		s.call(mach.Throws)
		s.move(ssa.I64, slot(0), slot(8))
		s.invoke()
		s.read(s.a, or(bad, slot(0), slot(8)))
	}},
	{"reference that only a handler needs", "block 2", func(s *assembly, bad bool) {
		s.move(ssa.Ref, r2, slot(0))
		s.call(mach.Throws, or(bad, []mach.Loc{slot(0)}, nil)...)
		s.invoke()
		s.read(s.ref, slot(0))
	}},
	{"handler without all registers saved", "the call throws", func(s *assembly, bad bool) {
		s.call(mach.Throws)
		s.invoke()
		s.Saved = or(bad, s.Saved, saved.Reg().Set())
	}},
	{"invoke without a call that throws", "calls that throw", func(s *assembly, bad bool) {
		s.call(or(bad, mach.Throws, 0))
		s.invoke()
	}},
	{"lost on a loop's second trip", "block 1", func(s *assembly, bad bool) {
		s.loop(func(*ssa.Block) func() {
			s.inst(0, def(s.c, or(bad, r1, r0)), use(s.a, r0))
			return func() {}
		})
	}},
	{"phi without its move", "block 1", func(s *assembly, bad bool) {
		s.loop(func(header *ssa.Block) func() {
			s.inst(0, def(s.c, r1), use(s.phi(header, s.a, s.c), r0))
			return func() { s.move(ssa.I64, r1, or(bad, r0, r2)) }
		})
	}},
	{"cycle of phis", "block 1", func(s *assembly, bad bool) {
		s.loop(func(header *ssa.Block) func() {
			p := s.phi(header, s.a, s.a)
			q := s.phi(header, s.b, p)
			s.IR.Args(p)[1] = q
			s.inst(0, use(p, r0), use(q, r1))
			return func() { s.swap(ssa.I64, r0, or(bad, r1, r2)) }
		})
	}},
	{"copy of a phi from the last trip", "block 1", func(s *assembly, bad bool) {
		s.move(ssa.I64, r0, slot(0))
		s.loop(func(header *ssa.Block) func() {
			p := s.phi(header, s.a, s.c)
			s.inst(0, def(s.c, r0), with(mach.Anywhere, use(p, slot(0))))
			return func() { s.move(ssa.I64, r0, or(bad, slot(0), slot(8))) }
		})
	}},
	{"phi of a constant and a narrower value", "block 1", func(s *assembly, bad bool) {
		one, narrow := s.IR.Const(ssa.I64, 1), s.value(ssa.I32)
		s.move(ssa.I64, constant(or(bad, one, s.IR.Zero(ssa.I64))), r0)
		s.loop(func(header *ssa.Block) func() {
			s.inst(0, def(narrow, r1), use(s.phi(header, one, narrow), r0))
			return func() { s.move(ssa.I64, r1, r0) }
		})
	}},
	{"block left out of the order", "twice", func(s *assembly, bad bool) {
		s.loop(func(*ssa.Block) func() { return func() {} })
		s.Order = []*ssa.Block{s.IR.Blocks[0], s.IR.Blocks[2], s.IR.Blocks[or(bad, 1, 2)]}
	}},
}

func TestPlantedFaults(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			right, wrong := newAssembly(), newAssembly()
			c.write(right, false)
			c.write(wrong, true)
			if err := check.Allocation(right.finish()); err != nil {
				t.Errorf("the right allocation fails: %v", err)
			}
			if err := check.Allocation(wrong.finish()); err == nil || !strings.Contains(err.Error(), c.complaint) {
				t.Errorf("the wrong allocation gives %v, want %q", err, c.complaint)
			}
		})
	}
}
