package amd64

import (
	"slices"

	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
)

// A selector walks a function backward, so that it meets each use before the
// definition. An instruction takes in those of its operands that it can compute
// for free; the others it marks as needed, and only needed values get code.
type selector struct {
	*mach.Func
	f      *ir.Func
	values []valueInfo
	frame
	// leavesInstance reports whether a call may return with another instance's
	// pinned registers.
	leavesInstance func(call *ir.Inst) bool

	root     ir.Value // the instruction being selected
	pos      ir.Pos
	previous ir.Value   // what precedes it in its block, if anything does
	rest     []ir.Value // what follows it in its block

	passing         mach.Passing
	params, results []ir.Type
	unextended      [][2]ir.Value // I32s, and what C passed for them, with anything above
}

type valueInfo struct {
	block int32
	// epoch changes at each effect, so a load may move within one.
	epoch  uint32
	uses   uint8 // 2 stands for more too
	needed bool
	folded bool // a load that has become part of its user
}

// frame is what selection finds out about the stack frame.
type frame struct {
	own          mach.Passing
	outgoing     uint32
	savesContext bool // there is a slot for contextReg
	keepsContext bool // and the prologue fills it

	// For native objects.
	inC          bool
	framePointer bool   // RBP is set up
	dynamic      bool   // RSP moves
	locals       uint32 // the bytes of stack slots
	slotOffsets  map[ir.Value]uint32
}

func (s *selector) selectFunc() {
	f := s.f
	s.Insts, s.Operands = s.Insts[:0], s.Operands[:0]
	s.Code = container.Sized(s.Code, len(f.Blocks))
	s.frame = frame{own: s.own, inC: s.Convention == &SystemV}
	s.Convention.Assign(&s.own, f.Signature.Params, f.Signature.Results, mach.Incoming)
	s.countUses()
	if s.inC {
		s.placeStackSlots()
	}
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			args := f.Args(phi)
			for i, arg := range args {
				args[i] = s.need(arg)
			}
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		s.selectBlock(b)
	}
}

func (s *selector) countUses() {
	s.values = container.Zeroed(s.values, len(s.f.Insts))
	epoch := uint32(0)
	for _, b := range s.f.Blocks {
		for _, v := range b.Insts {
			s.values[v].block, s.values[v].epoch = b.ID, epoch
			for _, arg := range s.f.Args(v) {
				s.values[arg].uses = min(s.values[arg].uses+1, 2)
			}
			if op := s.f.Insts[v].Op; op.Has(ir.Kept) && !isLoad(op) {
				epoch++
			}
		}
	}
}

func isLoad(op ir.Op) bool { return op == ir.Load || op == ir.LoadS }

func (s *selector) selectBlock(b *ir.Block) {
	start := len(s.Insts)
	for i, v := range slices.Backward(b.Insts) {
		inst, info := s.f.Insts[v], s.values[v]
		if inst.Op == ir.Phi || info.folded || !info.needed && !inst.IsKept() && inst.Op != ir.Caught {
			continue
		}
		first := len(s.Insts)
		s.root, s.pos, s.rest = v, inst.Pos, b.Insts[i+1:]
		s.previous = b.Insts[max(i-1, 0)]
		s.selectInst(v, &inst)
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

func (s *selector) selectInst(v ir.Value, inst *ir.Inst) {
	switch op := inst.Op; {
	case op.Has(ir.IsCall):
		s.call(v, inst)
	case op.Has(ir.Terminator):
		s.terminator(v, inst)
	case op == ir.Param, op == ir.Result: // defined by the entry, or by their call
	case op == ir.Caught:
		s.caught(v)
	case op >= ir.StackSlot && op <= ir.RefAddress:
		s.objectOnly(v, inst)
	case op == ir.Select:
		s.choose(v, inst)
	case op == ir.TrapIf:
		s.trapIf(s.condition(inst.Args[0]), inst.Aux)
	case op == ir.Bound:
		s.bound(v, inst)
	case op == ir.SymbolAddress:
		s.op(opSymbol, 8).def(v).imm(int64(inst.Aux))
	case op.IsComparison() && inst.Type == ir.I32:
		s.setOnCondition(v, s.compare(inst, true))
	case op >= ir.Load && op <= ir.AtomicFence:
		s.access(v, inst)
	case s.isInteger(inst):
		s.integer(v, inst)
	case inst.Shape.IsVector():
		s.vector(v, inst)
	default:
		s.float(v, inst)
	}
}

// isInteger reports whether inst works on general registers alone.
func (s *selector) isInteger(inst *ir.Inst) bool {
	return mach.ClassOf(inst.Type) == mach.Integer && mach.ClassOf(s.f.TypeOf(inst.Args[0])) == mach.Integer
}

// need marks v as needed, and returns the value whose register holds it.
func (s *selector) need(v ir.Value) ir.Value {
	for s.isFree(s.f.Inst(v)) {
		v = s.f.Insts[v].Args[0]
	}
	if int(v) < len(s.values) {
		s.values[v].needed = true
	}
	return v
}

// isFree reports whether inst leaves the bits in its operand's register as they are.
func (s *selector) isFree(inst *ir.Inst) bool {
	return inst.Op == ir.ExtendI32U || inst.Op == ir.Reinterpret && s.f.TypeOf(inst.Args[0]) == ir.Ref
}

// temp returns a new value, for an instruction to define.
func (s *selector) temp(t ir.Type) ir.Value { return s.f.Add(ir.Inst{Type: t}) }

// isLocal reports whether v is computed in the block being selected.
func (s *selector) isLocal(v ir.Value) bool {
	return int(v) < len(s.values) && s.values[v].block == s.values[s.root].block
}

// owned returns v's instruction if it is an op that is in this block and has no
// other use, so that its user may compute it too. A user that is itself computed
// more than once has already marked it as needed.
func (s *selector) owned(v ir.Value, op ir.Op) (ir.Inst, bool) {
	if inst := s.f.Inst(v); inst.Op == op && s.isLocal(v) && s.values[v].uses == 1 && !s.values[v].needed {
		return *inst, true
	}
	return ir.Inst{}, false
}

// canFold reports whether v is a load of size bytes that its user may perform.
func (s *selector) canFold(v ir.Value, size int) bool {
	load, ok := s.owned(v, ir.Load)
	return ok && load.Shape.Size() == size && s.values[v].epoch == s.values[s.root].epoch
}

// operand returns v for an instruction that reads size bytes from its RM. Only a
// load of just that size is folded in: the bytes beyond it may not exist.
func (s *selector) operand(v ir.Value, size int) source {
	if s.canFold(v, size) {
		s.values[v].folded = true
		return source{address: s.addressOf(s.f.Inst(v))}
	}
	if size < 8 {
		v = s.low(v)
	}
	return anywhere(v)
}

// anywhere returns v for an RM that may be a register, a slot or a constant.
// Reading beyond the value is harmless there.
func anywhere(v ir.Value) source { return source{value: v, constraint: mach.Anywhere} }

// register returns v for an RM that must be a register.
func register(v ir.Value) source { return source{value: v} }

// low returns a value whose low 32 bits are those of v.
func (s *selector) low(v ir.Value) ir.Value {
	if wrap, ok := s.owned(v, ir.WrapI64); ok {
		return wrap.Args[0]
	}
	return v
}

// immediate returns v if it is a constant that an instruction can hold.
func (s *selector) immediate(v ir.Value) (int64, bool) {
	bits, ok := s.f.Scalar(v)
	if !ok {
		return 0, false
	}
	imm := s.f.TypeOf(v).Signed(bits)
	return imm, imm == int64(int32(imm))
}
