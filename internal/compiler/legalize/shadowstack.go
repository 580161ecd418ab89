package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Wasm's own stack has no addresses, so stack memory is taken from a second stack
// in linear memory, by clang's convention. It grows down from a global:
//
//	base pointer   -> what the global held on entry
//	                  padding, if a slot is aligned beyond stackAlign
//	                  the slots, the first highest
//	frame pointer  ->
//	                  what StackAlloc takes
//	stack pointer  ->
//
// A function keeps its stack pointer in an SSA variable, and publishes it by storing it in the
// global, for its callees. A function without calls may use redZone bytes without publishing. A
// function that throws leaves the global where it is, and a handler publishes its own again.

const redZone = 128

// A shadowFrame is one function's part of the shadow stack.
type shadowFrame struct {
	*Wasm
	*rewriter
	offsets     map[ssa.Value]uint64 // of the addresses in slots, from the frame pointer
	size, align uint64               // of the slots together

	needed   bool // the function does something with the stack
	calls    bool // it makes a call that returns to it
	dynamic  bool // it moves the stack pointer after its prologue
	tooLarge bool // its slots exceed the address space

	basePointer, framePointer ssa.Value
	vars                      ssa.Variables
	stackPointer              ssa.Variable
}

// ShadowStack replaces the operations on stack memory. It follows Resolve, and
// needs each value defined in an earlier block than its uses.
func (w *Wasm) ShadowStack(f *ssa.Func) {
	s := shadowFrame{Wasm: w, rewriter: new(rewriter), offsets: map[ssa.Value]uint64{}, align: stackAlign}
	s.Start(f)
	s.survey()
	if !s.needed {
		return
	}
	s.vars.Reset(f)
	s.stackPointer = s.vars.Declare(w.Ptr)
	for _, b := range f.Blocks {
		s.vars.Enter(b)
		s.Visit(b, s.visit)
	}
	s.vars.Resolve()
}

// survey lays out the slots, and finds out how the function uses the stack.
func (s *shadowFrame) survey() {
	for _, b := range s.Blocks {
		for _, v := range b.Insts {
			switch op := s.Inst(v).Op; op {
			case ssa.StackSlot:
				s.needed = true
				s.addSlot(v)
			case ssa.StackAlloc, ssa.StackRestore:
				s.needed = true
				s.dynamic = true
			case ssa.StackSave, ssa.StackFrame, ssa.Invoke:
				s.needed = true
			default:
				if op.Has(ssa.IsCall) && !op.Has(ssa.Terminator) {
					s.calls = true
				}
			}
		}
	}
	s.size = alignUp(s.size, s.align)
	for v, fromTop := range s.offsets {
		s.offsets[v] = s.size - fromTop
	}
}

// addSlot puts a slot below the others. Its offset counts down from the top, until survey knows the size.
func (s *shadowFrame) addSlot(v ssa.Value) {
	slot := s.Inst(v)
	limit := s.Ptr.Mask() - s.StackLimit - 4*ssa.MaxAlign // leaves room for all rounding
	if s.size > limit || slot.Imm > limit-s.size {
		s.tooLarge = true
	} else {
		align := uint64(slot.Alignment())
		s.size = alignUp(s.size+slot.Imm, align)
		s.align = max(s.align, align)
	}
	s.offsets[v] = s.size
}

func (s *shadowFrame) inRedZone() bool { return !s.calls && s.size <= redZone }

func (s *shadowFrame) visit(v ssa.Value, inst ssa.Inst) {
	if s.basePointer == ssa.None && inst.Op != ssa.Param {
		s.prologue()
	}
	// Each user of an address in a slot computes it anew. Only a phi cannot, and uses this one.
	if slot, c := splitConstant(s.Func, v); c < MaxOffset {
		if offset, ok := s.offsets[slot]; ok {
			s.offsets[v] = offset + c
			s.Replace(v, s.BinaryConst(ssa.Add, s.framePointer, offset+c))
			return
		}
	}
	switch inst.Op {
	case ssa.StackFrame:
		s.Replace(v, s.framePointer)
	case ssa.StackSave:
		s.Replace(v, s.vars.Get(s.stackPointer))
	case ssa.StackRestore:
		s.vars.Set(s.stackPointer, inst.Args[0])
		if !s.movesAgain() {
			s.publish(inst.Args[0])
		}
	case ssa.StackAlloc:
		s.Replace(v, s.allocate(inst.Args[0], uint64(inst.Alignment())))
	case ssa.Caught:
		s.Keep(v)
		s.publish(s.vars.Get(s.stackPointer))
	case ssa.Phi:
		s.Keep(v)
	default:
		isTailCall := inst.Op.Has(ssa.Terminator) && inst.Op.Has(ssa.IsCall)
		if inst.Op == ssa.Return || isTailCall {
			s.epilogue()
		}
		s.addressSlots(v)
		s.Keep(v)
	}
}

// addressSlots has v reach each slot that it names from the frame pointer, so
// that no local holds a slot's address for long.
func (s *shadowFrame) addressSlots(v ssa.Value) {
	if access := s.Inst(v); access.Op.HasAddress() {
		offset, inSlot := s.offsets[access.Args[0]]
		if inSlot && max(offset, access.Imm) < MaxOffset {
			access.Args[0] = s.framePointer
			access.Imm += offset
		}
	}
	for i, arg := range slices.Clone(s.Args(v)) {
		if offset, ok := s.offsets[arg]; ok {
			address := s.BinaryConst(ssa.Add, s.framePointer, offset)
			s.Args(v)[i] = address
		}
	}
}

func (s *shadowFrame) prologue() {
	s.basePointer = s.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: s.Ptr, Aux: ssa.IndexAux(s.StackPointer)})
	s.checkRoom()
	s.framePointer = s.BinaryConst(ssa.Sub, s.basePointer, s.size)
	if s.align > stackAlign {
		s.framePointer = s.BinaryConst(ssa.And, s.framePointer, -s.align)
	}
	s.vars.Set(s.stackPointer, s.framePointer)
	if s.moves() {
		s.publish(s.framePointer)
	}
}

// checkRoom traps if the slots do not fit on the stack.
func (s *shadowFrame) checkRoom() {
	// The unused memory below the limit has room for a red zone, however aligned.
	mayOverflow := s.moves() && !s.inRedZone()
	switch {
	case s.tooLarge:
		s.TrapIf(s.Const(ssa.I32, 1), trap.StackExhausted)
	case mayOverflow && s.StackLimit != 0:
		lowestBase := s.StackLimit + s.size + s.align - stackAlign
		s.TrapIf(s.BinaryConst(ssa.LtU, s.basePointer, lowestBase), trap.StackExhausted)
	}
}

// moves reports whether the prologue changes the stack pointer.
func (s *shadowFrame) moves() bool { return s.size > 0 || s.align > stackAlign }

func (s *shadowFrame) epilogue() {
	switch {
	case s.inRedZone(), !s.moves() && !s.dynamic: // the global has not changed
	case s.align > stackAlign:
		s.publish(s.basePointer)
	default: // the sum saves a local for the base pointer
		s.publish(s.BinaryConst(ssa.Add, s.framePointer, s.size))
	}
}

func (s *shadowFrame) allocate(size ssa.Value, align uint64) ssa.Value {
	old := s.vars.Get(s.stackPointer)
	address := s.BinaryConst(ssa.And, s.Binary(ssa.Sub, old, size), -max(align, stackAlign))
	if s.StackLimit != 0 {
		wraps := s.Binary(ssa.GtU, size, old)
		overflows := s.BinaryConst(ssa.LtU, address, s.StackLimit)
		s.TrapIf(s.Binary(ssa.Or, wraps, overflows), trap.StackExhausted)
	}
	s.vars.Set(s.stackPointer, address)
	s.publish(address)
	return address
}

// movesAgain reports whether the block sets the global anew before any call.
func (s *shadowFrame) movesAgain() bool {
	for _, v := range s.Rest {
		switch op := s.Inst(v).Op; {
		case op == ssa.StackAlloc, op == ssa.StackRestore, op == ssa.Return:
			return true
		case op.Has(ssa.IsCall):
			return false
		}
	}
	return false
}

// publish sets the global, unless nobody could see that.
func (s *shadowFrame) publish(pointer ssa.Value) {
	if !s.inRedZone() {
		s.Emit(ssa.Inst{Op: ssa.GlobalSet, Aux: ssa.IndexAux(s.StackPointer), Args: [3]ssa.Value{pointer}})
	}
}
