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
// A function without calls may use redZone bytes without moving the global. A
// function that throws leaves the global where it is, and a handler restores it.

const redZone = 128

// A shadowFrame is one function's part of the shadow stack.
type shadowFrame struct {
	*Wasm
	*rewriter
	offsets     map[ssa.Value]uint64 // of the addresses in slots, from the frame pointer
	size, align uint64
	// tooLarge says that the slots exceed the address space.
	needed, calls, dynamic, tooLarge bool

	base, frame ssa.Value
	vars        ssa.Variables
	pointer     ssa.Variable
}

// ShadowStack replaces the operations on stack memory. It follows Resolve, and
// needs each value defined in an earlier block than its uses.
func (w *Wasm) ShadowStack(f *ssa.Func) {
	s := shadowFrame{Wasm: w, rewriter: new(rewriter), offsets: map[ssa.Value]uint64{}, align: stackAlign}
	s.Start(f)
	if s.survey(); !s.needed {
		return
	}
	s.vars.Reset(f)
	s.pointer = s.vars.Declare(w.Ptr)
	for _, b := range f.Blocks {
		s.vars.Enter(b)
		s.Visit(b, s.visit)
	}
	s.vars.Resolve()
}

func (s *shadowFrame) survey() {
	limit := s.Ptr.Mask() - s.StackLimit - 4*ssa.MaxAlign // leaves room for all rounding
	for _, b := range s.Blocks {
		for _, v := range b.Insts {
			switch inst := s.Inst(v); inst.Op {
			case ssa.StackSlot:
				if s.size > limit || inst.Imm > limit-s.size {
					s.tooLarge = true
				} else {
					s.size, s.align = alignUp(s.size+inst.Imm, uint64(inst.Alignment())), max(s.align, uint64(inst.Alignment()))
				}
				s.offsets[v], s.needed = s.size, true
			case ssa.StackAlloc, ssa.StackRestore:
				s.needed, s.dynamic = true, true
			case ssa.StackSave, ssa.StackFrame, ssa.Invoke:
				s.needed = true
			default:
				s.calls = s.calls || inst.Op.Has(ssa.IsCall) && !inst.Op.Has(ssa.Terminator)
			}
		}
	}
	s.size = alignUp(s.size, s.align)
	for v, fromTop := range s.offsets {
		s.offsets[v] = s.size - fromTop
	}
}

func (s *shadowFrame) inRedZone() bool { return !s.calls && s.size <= redZone }

func (s *shadowFrame) visit(v ssa.Value, inst ssa.Inst) {
	if s.base == ssa.None && inst.Op != ssa.Param {
		s.prologue()
	}
	if slot, c := splitConstant(s.Func, v); c < MaxOffset {
		if offset, ok := s.offsets[slot]; ok {
			s.offsets[v] = offset + c
			s.Replace(v, s.BinaryConst(ssa.Add, s.frame, offset+c)) // for phis
			return
		}
	}
	switch inst.Op {
	case ssa.StackFrame:
		s.Replace(v, s.frame)
	case ssa.StackSave:
		s.Replace(v, s.vars.Get(s.pointer))
	case ssa.StackRestore:
		if s.vars.Set(s.pointer, inst.Args[0]); !s.movesAgain() {
			s.publish(inst.Args[0])
		}
	case ssa.StackAlloc:
		s.Replace(v, s.allocate(inst.Args[0], uint64(inst.Alignment())))
	case ssa.Caught:
		s.Keep(v)
		s.publish(s.vars.Get(s.pointer))
	case ssa.Phi:
		s.Keep(v)
	default:
		if inst.Op == ssa.Return || inst.Op.Has(ssa.Terminator) && inst.Op.Has(ssa.IsCall) {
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
		if offset, ok := s.offsets[access.Args[0]]; ok && offset < MaxOffset && access.Imm < MaxOffset {
			access.Args[0], access.Imm = s.frame, offset+access.Imm
		}
	}
	for i, arg := range slices.Clone(s.Args(v)) {
		if offset, ok := s.offsets[arg]; ok {
			address := s.BinaryConst(ssa.Add, s.frame, offset)
			s.Args(v)[i] = address
		}
	}
}

func (s *shadowFrame) prologue() {
	s.base = s.Emit(ssa.Inst{Op: ssa.GlobalGet, Type: s.Ptr, Aux: ssa.IndexAux(s.StackPointer)})
	// The unused memory below the limit has room for a red zone, however aligned.
	if s.tooLarge {
		s.TrapIf(s.Const(ssa.I32, 1), trap.StackExhausted)
	} else if s.StackLimit != 0 && s.moves() && !s.inRedZone() {
		s.TrapIf(s.BinaryConst(ssa.LtU, s.base, s.StackLimit+s.size+s.align-stackAlign), trap.StackExhausted)
	}
	s.frame = s.BinaryConst(ssa.Sub, s.base, s.size)
	if s.align > stackAlign {
		s.frame = s.BinaryConst(ssa.And, s.frame, -s.align)
	}
	if s.vars.Set(s.pointer, s.frame); s.moves() {
		s.publish(s.frame)
	}
}

// moves reports whether the prologue changes the stack pointer.
func (s *shadowFrame) moves() bool { return s.size > 0 || s.align > stackAlign }

func (s *shadowFrame) epilogue() {
	switch {
	case s.inRedZone(), !s.moves() && !s.dynamic:
	case s.align > stackAlign:
		s.publish(s.base)
	default:
		s.publish(s.BinaryConst(ssa.Add, s.frame, s.size))
	}
}

func (s *shadowFrame) allocate(size ssa.Value, align uint64) ssa.Value {
	old := s.vars.Get(s.pointer)
	address := s.BinaryConst(ssa.And, s.Binary(ssa.Sub, old, size), -max(align, stackAlign))
	if s.StackLimit != 0 {
		wraps := s.Binary(ssa.GtU, size, old)
		s.TrapIf(s.Binary(ssa.Or, wraps, s.BinaryConst(ssa.LtU, address, s.StackLimit)), trap.StackExhausted)
	}
	s.vars.Set(s.pointer, address)
	s.publish(address)
	return address
}

// movesAgain reports whether the block sets the global anew before any call.
func (s *shadowFrame) movesAgain() bool {
	for _, v := range s.Rest {
		if op := s.Inst(v).Op; op == ssa.StackAlloc || op == ssa.StackRestore || op == ssa.Return {
			return true
		} else if op.Has(ssa.IsCall) {
			break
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
