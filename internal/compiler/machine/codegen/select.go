package codegen

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Selector walks a function backward, so that it meets each use before the
// definition. An instruction takes in those of its operands that it can compute
// for free; the others it marks as needed, and only needed values get code.
type Selector struct {
	*mach.Func
	Frame
	picker Picker
	f      *ssa.Func
	values []valueInfo
	// leavesInstance reports whether a call may return with another instance's
	// pinned registers.
	leavesInstance func(call *ssa.Inst) bool

	root     ssa.Value // the instruction being selected
	current  ssa.Inst  // a copy of it, since the function grows
	pos      ssa.Pos
	previous ssa.Value   // what precedes it in its block, if anything does
	rest     []ssa.Value // what follows it in its block

	weighAt int // the count of instructions and operands at which the meter is next told

	passing         mach.Passing
	params, results []ssa.Type
	unextended      [][2]ssa.Value // I32s, and what C passed for them, with anything above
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
	// epoch changes at each effect, so a load may move within one.
	epoch  uint32
	uses   uint8 // 2 stands for more too
	needed bool
	folded bool // a load that has become part of its user
}

// Run fills m with the machine instructions for f. Without leavesInstance, f belongs
// to a native object.
func (s *Selector) Run(picker Picker, convention *mach.Convention, m *mach.Func, f *ssa.Func, leavesInstance func(*ssa.Inst) bool) {
	m.IR, m.Convention = f, convention
	m.Graph.Analyze(f)
	s.Func, s.picker, s.f, s.leavesInstance = m, picker, f, leavesInstance
	s.Insts, s.Operands = s.Insts[:0], s.Operands[:0]
	s.weighAt = weighEvery
	s.Code = container.Sized(s.Code, len(f.Blocks))
	s.Frame = Frame{Own: s.Own, InC: leavesInstance == nil}
	s.Convention.Assign(&s.Own, f.Signature.Params, f.Signature.Results, mach.Incoming)
	s.countUses()
	if s.InC {
		s.placeStackSlots(f)
	}
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			args := f.Args(phi)
			for i, arg := range args {
				args[i] = s.Need(arg)
			}
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		s.selectBlock(b)
	}
}

func (s *Selector) countUses() {
	s.values = container.Zeroed(s.values, len(s.f.Insts))
	epoch := uint32(0)
	for _, b := range s.f.Blocks {
		for _, v := range b.Insts {
			s.values[v].block, s.values[v].epoch = b.ID, epoch
			for _, arg := range s.f.Args(v) {
				s.values[arg].uses = min(s.values[arg].uses+1, 2)
			}
			if op := s.f.Insts[v].Op; op.Has(ssa.Kept) && !isLoad(op) {
				epoch++
			}
		}
	}
}

func isLoad(op ssa.Op) bool { return op == ssa.Load || op == ssa.LoadS }

func (s *Selector) selectBlock(b *ssa.Block) {
	start := len(s.Insts)
	for i, v := range slices.Backward(b.Insts) {
		if len(s.Insts)+len(s.Operands) >= s.weighAt {
			s.weigh()
		}
		inst, info := s.f.Insts[v], s.values[v]
		if inst.Op == ssa.Phi || info.folded || !info.needed && !inst.IsKept() && inst.Op != ssa.Caught {
			continue
		}
		first := len(s.Insts)
		s.root, s.pos, s.rest = v, inst.Pos, b.Insts[i+1:]
		s.previous = b.Insts[max(i-1, 0)]
		s.current = inst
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

const weighEvery = 1024

// weigh tells the meter what the machine instructions take, with the tables of later passes.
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
		s.leave(v)
	default:
		if op.Has(ssa.IsCall) {
			s.call(v, inst)
		} else {
			s.picker.Pick(v, inst)
		}
	}
}

// IsNeeded reports whether anything selected so far reads v.
func (s *Selector) IsNeeded(v ssa.Value) bool { return s.values[v].needed }

// IsUsedOnce reports whether v has a single use.
func (s *Selector) IsUsedOnce(v ssa.Value) bool { return s.values[v].uses == 1 }

// Fold says that v, a load, has become part of its user.
func (s *Selector) Fold(v ssa.Value) { s.values[v].folded = true }

// IsInteger reports whether inst works on general registers alone.
func (s *Selector) IsInteger(inst *ssa.Inst) bool {
	return mach.ClassOf(inst.Type) == mach.Integer && mach.ClassOf(s.f.TypeOf(inst.Args[0])) == mach.Integer
}

// Need marks v as needed, and returns the value whose register holds it.
func (s *Selector) Need(v ssa.Value) ssa.Value {
	for s.isFree(s.f.Inst(v)) {
		v = s.f.Insts[v].Args[0]
	}
	if int(v) < len(s.values) {
		s.values[v].needed = true
	}
	return v
}

// isFree reports whether inst leaves the bits in its operand's register as they are.
func (s *Selector) isFree(inst *ssa.Inst) bool {
	return inst.Op == ssa.ExtendI32U || inst.Op == ssa.Reinterpret && s.f.TypeOf(inst.Args[0]) == ssa.Ref
}

// Temp returns a new value, for an instruction to define.
func (s *Selector) Temp(t ssa.Type) ssa.Value { return s.f.Add(ssa.Inst{Type: t}) }

// IsLocal reports whether v is computed in the block being selected.
func (s *Selector) IsLocal(v ssa.Value) bool {
	return int(v) < len(s.values) && s.values[v].block == s.values[s.root].block
}

// Owned returns v's instruction if it is an op that is in this block and has no
// other use, so that its user may compute it too. A user that is itself computed
// more than once has already marked it as needed.
func (s *Selector) Owned(v ssa.Value, op ssa.Op) (ssa.Inst, bool) {
	if inst := s.f.Inst(v); inst.Op == op && s.IsLocal(v) && s.values[v].uses == 1 && !s.values[v].needed {
		return *inst, true
	}
	return ssa.Inst{}, false
}

// CanFold reports whether v is a load of size bytes that its user may perform.
func (s *Selector) CanFold(v ssa.Value, size int) bool {
	load, ok := s.Owned(v, ssa.Load)
	return ok && load.Shape.Size() == size && s.values[v].epoch == s.values[s.root].epoch
}

// Low returns a value whose low 32 bits are those of v.
func (s *Selector) Low(v ssa.Value) ssa.Value {
	if wrap, ok := s.Owned(v, ssa.WrapI64); ok {
		return wrap.Args[0]
	}
	return v
}

// Narrowed returns x as an operand of an operation of the given size.
func (s *Selector) Narrowed(x ssa.Value, size int) ssa.Value {
	if size == 4 {
		return s.Low(x)
	}
	return x
}

func (s *Selector) IsZero(v ssa.Value) bool {
	bits, ok := s.f.Scalar(v)
	return ok && bits == 0
}

// maxPaddedTable is how long a jump table may get to spare the clamp of its index.
const maxPaddedTable = 256

// LastCase returns the last index of the jump table for a Switch, and whether the
// index must be clamped to that.
func (s *Selector) LastCase(inst *ssa.Inst) (last uint64, clamp bool) {
	last = uint64(inst.NumCases() - 1)
	if bound := s.f.UpperBound(inst.Args[0]); bound <= last || bound < min(maxPaddedTable, 8*last) {
		return bound, false
	}
	return last, true
}
