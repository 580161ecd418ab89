package codegen

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Selection is greedy tree matching in one backward walk, over the blocks and within each. Walking
// backward meets every use of a value before its definition. The phis are the exception, so their
// arguments are marked first.
//
// For each instruction, the target either absorbs an operand's computation into the machine
// instruction (a shift into an address, say), or reads the operand from a register, which marks it
// as needed. When the walk reaches a value that is not needed and has no effect, it skips it. So
// absorbed and dead instructions vanish without a pass of their own.
//
// A target adds the machine instructions for one IR instruction in program order. The walk reverses
// each such group, and then the whole block, which leaves everything in order.

// A Selector selects the instructions of one function at a time, reusing its buffers.
type Selector struct {
	*mach.Func
	Frame
	picker Picker
	f      *ssa.Func
	values []valueInfo // by value; temporaries have no entry
	// leavesInstance reports whether a call may return with another instance's
	// pinned registers.
	leavesInstance func(call *ssa.Inst) bool

	root     ssa.Value // the instruction being selected
	current  ssa.Inst  // a copy of it, since adding temporaries may move f.Insts
	pos      ssa.Pos
	previous ssa.Value   // the instruction before it in its block, or itself if it is the first
	rest     []ssa.Value // the instructions after it in its block

	weighAt int // the number of instructions and operands at which to call weigh next

	// Buffers for select_call.go.
	passing         mach.Passing
	params, results []ssa.Type
	unextended      []unextended
}

// A Picker is a target's part of selection.
type Picker interface {
	// Pick selects any instruction but calls, parameters and the simple exits.
	Pick(v ssa.Value, inst *ssa.Inst)
	// PickLoad defines v as what a place on the stack holds.
	PickLoad(v ssa.Value, from mach.Loc)
	// PickWrap defines v as the low half of x.
	PickWrap(v, x ssa.Value)
	// FinishCall adds to a call, after its arguments, the callee if it has one.
	FinishCall(b Builder, callee ssa.Value, passing *mach.Passing)
}

type valueInfo struct {
	block int32
	// epoch counts the instructions with effects, loads apart, that come before this one. A
	// load may be delayed to any instruction of its own epoch.
	epoch  uint32
	uses   uint8 // 0, 1 or manyUses
	needed bool  // a selected instruction reads it from a register or a slot
	folded bool  // it is a load that its user performs
}

const manyUses = 2

// Run fills m with the machine instructions for f. If leavesInstance is nil, f belongs to a native
// object.
func (s *Selector) Run(picker Picker, convention *mach.Convention, m *mach.Func, f *ssa.Func,
	leavesInstance func(*ssa.Inst) bool,
) {
	m.IR = f
	m.Convention = convention
	m.Graph.Analyze(f)
	m.Insts, m.Operands = m.Insts[:0], m.Operands[:0]
	m.Code = container.Sized(m.Code, len(f.Blocks))

	s.Func, s.f = m, f
	s.picker = picker
	s.leavesInstance = leavesInstance
	s.weighAt = weighEvery
	s.Frame = Frame{Own: s.Own, InC: leavesInstance == nil}
	convention.Assign(&s.Own, f.Signature.Params, f.Signature.Results, mach.Incoming)

	s.countUses()
	if s.InC {
		s.placeStackSlots(f)
	}
	s.needPhiArguments()
	for _, b := range slices.Backward(f.Blocks) {
		s.selectBlock(b)
	}
}

// needPhiArguments marks them before the walk, which would meet an argument on a loop's back edge
// before its phi.
func (s *Selector) needPhiArguments() {
	for _, b := range s.f.Blocks {
		for _, phi := range s.f.Phis(b) {
			args := s.f.Args(phi)
			for i, arg := range args {
				args[i] = s.Need(arg)
			}
		}
	}
}

// countUses records each value's block, epoch and number of uses.
func (s *Selector) countUses() {
	s.values = container.Zeroed(s.values, len(s.f.Insts))
	epoch := uint32(0)
	for _, b := range s.f.Blocks {
		for _, v := range b.Insts {
			s.values[v].block, s.values[v].epoch = b.ID, epoch
			for _, arg := range s.f.Args(v) {
				s.values[arg].uses = min(s.values[arg].uses+1, manyUses)
			}
			if op := s.f.Insts[v].Op; op.Has(ssa.Kept) && !isLoad(op) {
				epoch++
			}
		}
	}
}

func isLoad(op ssa.Op) bool { return op == ssa.Load || op == ssa.LoadS }

func (s *Selector) selectBlock(b *ssa.Block) {
	container.Double(&s.Insts)
	container.Double(&s.Operands)
	container.Double(&s.f.Insts)
	start := len(s.Insts)
	for i, v := range slices.Backward(b.Insts) {
		if len(s.Insts)+len(s.Operands) >= s.weighAt {
			s.weigh()
		}
		inst, info := s.f.Insts[v], s.values[v]
		if inst.Op == ssa.Phi || info.folded {
			continue
		}
		// A handler must restore the pinned registers even if it ignores the exception.
		getsCode := info.needed || inst.IsKept() || inst.Op == ssa.Caught
		if !getsCode {
			continue
		}
		first := len(s.Insts)
		s.root = v
		s.current = inst
		s.pos = inst.Pos
		s.previous = b.Insts[max(i-1, 0)]
		s.rest = b.Insts[i+1:]
		s.selectInst(v, &s.current)
		slices.Reverse(s.Insts[first:])
	}
	if b.ID == 0 {
		first := len(s.Insts)
		s.entry(b)
		slices.Reverse(s.Insts[first:])
	}
	slices.Reverse(s.Insts[start:])
	s.Code[b.ID] = mach.Range{Start: uint32(start), End: uint32(len(s.Insts))}
}

// weighEvery is the number of new instructions and operands between two calls of weigh.
const weighEvery = 1024

// weigh charges the compilation's memory budget for the machine instructions so far. The sizes
// include the tables that allocation and emission will keep for them.
func (s *Selector) weigh() {
	const instBytes, operandBytes = 96, 36
	s.weighAt = len(s.Insts) + len(s.Operands) + weighEvery
	s.f.Weigh()
	s.f.Meter.Hold(budget.MachineInstructions, instBytes*int64(len(s.Insts))+operandBytes*int64(len(s.Operands)))
}

func (s *Selector) selectInst(v ssa.Value, inst *ssa.Inst) {
	switch op := inst.Op; op {
	case ssa.Param, ssa.Result: // defined by the entry, or by their call
	case ssa.Caught:
		s.caught(v)
	case ssa.Jump, ssa.Invoke:
		s.Start(OpJump, 0)
	case ssa.Trap:
		s.Start(OpTrap, 0).Imm(int64(inst.TrapCode()))
	case ssa.Return:
		s.selectReturn(v)
	default:
		if op.Has(ssa.IsCall) {
			s.call(v, inst)
		} else {
			s.picker.Pick(v, inst)
		}
	}
}

// maxPaddedTable bounds the entries of a jump table that is padded to cover every possible index.
const maxPaddedTable = 256

// LastCase returns the last index of the jump table for a Switch, and whether the index must be
// clamped to that. An index with a small known bound needs no clamp: the table is cut, or padded
// with the default case, to end at that bound.
func (s *Selector) LastCase(inst *ssa.Inst) (last uint64, clamp bool) {
	const maxGrowth = 8 // the factor by which padding may lengthen a table
	last = uint64(inst.NumCases() - 1)
	bound := s.f.UpperBound(inst.Args[0])
	if bound <= last || bound < min(maxPaddedTable, maxGrowth*last) {
		return bound, false
	}
	return last, true
}
