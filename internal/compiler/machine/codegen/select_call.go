package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A CallKind says what the callee of an OpCall or OpTailCall is. These two use the fields of their
// mach.Inst as follows.
//
//   - Scale is the CallKind.
//   - Imm is the symbol or the request, for the kinds that have one.
//   - Disp is the bytes that the callee pops or, for a tail call, the size of its whole stack area.
//     For a call in a native object it is the ssa.StackMap that annotates it, if any.
//   - Cond is reloadsPinned, or zero.
type CallKind uint8

// reloadsPinned marks a call that may return with another instance's pinned registers.
const reloadsPinned = 1

// An unextended is an I32 that C passed in a register. C leaves the upper half undefined, so the
// register defines the I64 raw, and value is its low half.
type unextended struct{ value, raw ssa.Value }

// The kinds of callee.
const (
	ToSymbol  CallKind = iota // a function that the linker finds
	ToAddress                 // code whose address is in the callee register
	ToRecord                  // a function whose record's address is in the callee register
	ToRuntime                 // the runtime, with a machcode.Request
)

func kindOf(call ssa.Op) CallKind {
	switch call {
	case ssa.CallAddress, ssa.ReturnCallAddress:
		return ToAddress
	case ssa.CallRecord, ssa.ReturnCallRecord:
		return ToRecord
	case ssa.CallRuntime:
		return ToRuntime
	}
	return ToSymbol
}

// entry defines the parameters.
func (s *Selector) entry(b *ssa.Block) {
	params := s.leading(b.Insts, ssa.Param)
	s.defineInRegisters(s.Start(OpEntry, 0), params, s.Own.Params)
	s.defineFromStack(params, s.Own.Params)
}

// leading returns the run of op instructions that values starts with.
func (s *Selector) leading(values []ssa.Value, op ssa.Op) []ssa.Value {
	n := 0
	for n < len(values) && s.f.Insts[values[n]].Op == op {
		n++
	}
	return values[:n]
}

// defineInRegisters makes b define those of values that arrive in registers. The values are
// parameters or a call's results, and the Imm of each is its index in locs.
func (s *Selector) defineInRegisters(b Builder, values []ssa.Value, locs []mach.Loc) {
	for _, v := range values {
		loc := locs[s.f.Insts[v].Imm]
		if !loc.IsReg() || !s.values[v].needed {
			continue
		}
		if s.InC && s.f.TypeOf(v) == ssa.I32 {
			raw := s.Temp(ssa.I64)
			s.unextended = append(s.unextended, unextended{v, raw})
			v = raw
		}
		b.FixedDef(v, loc)
	}
}

// defineFromStack defines the rest of the same values, with instructions of their own: the I32s
// from C whose upper half must be cleared, and those that arrive on the stack.
func (s *Selector) defineFromStack(values []ssa.Value, locs []mach.Loc) {
	for _, passed := range s.unextended {
		s.picker.PickWrap(passed.value, passed.raw)
	}
	s.unextended = s.unextended[:0]
	for _, v := range values {
		if inst := s.f.Inst(v); !locs[inst.Imm].IsReg() && s.values[v].needed {
			s.picker.PickLoad(v, locs[inst.Imm])
		}
	}
}

// caught defines the exception at the start of a handler. It may have been thrown by another
// instance, so the frame must hold the context from which to restore the pinned registers.
func (s *Selector) caught(v ssa.Value) {
	s.Start(OpCaught, 0).FixedDef(v, s.Convention.Args[mach.Integer][0].Loc())
	s.SavesContext, s.KeepsContext = true, true
}

func (s *Selector) typesOf(types []ssa.Type, values []ssa.Value) []ssa.Type {
	for _, v := range values {
		types = append(types, s.f.TypeOf(v))
	}
	return types
}

// call selects a call or a tail call. Its results are the ssa.Result instructions that follow it.
func (s *Selector) call(v ssa.Value, inst *ssa.Inst) {
	kind := kindOf(inst.Op)
	args := s.f.Args(v)
	callee := ssa.None
	if kind == ToAddress || kind == ToRecord {
		callee = args[len(args)-1]
		args = args[:len(args)-1]
	}
	results := s.leading(s.rest, ssa.Result)
	s.params = s.typesOf(s.params[:0], args)

	var b Builder
	if inst.Op.Has(ssa.Terminator) {
		b = s.startTailCall()
	} else {
		b = s.startCall(inst, results)
	}
	b.Inst().Scale = uint8(kind)
	if kind == ToRuntime {
		b.Imm(int64(machcode.NewRequest(inst.Performed(), inst.Shape)))
	} else {
		b.Imm(int64(inst.Aux.Bits()))
	}
	for i, arg := range args {
		b.FixedUse(arg, s.passing.Params[i])
	}
	s.picker.FinishCall(b, callee, &s.passing)
	s.Outgoing = max(s.Outgoing, s.passing.Area)
	s.defineFromStack(results, s.passing.Results)
}

// startTailCall fills s.passing and starts an OpTailCall. Guest code builds the stack arguments in
// the outgoing area, and moves them as it leaves. A native object writes them straight over its
// own, which it read on entry.
func (s *Selector) startTailCall() Builder {
	b := s.Start(OpTailCall, 0)
	if s.InC {
		s.Convention.Assign(&s.passing, s.params, s.f.Signature.Results, mach.Incoming)
		return b
	}
	s.Convention.Assign(&s.passing, s.params, s.f.Signature.Results, mach.Outgoing)
	b.Inst().Disp = int32(s.passing.Area)
	return b
}

// startCall fills s.passing, starts an OpCall, and notes what the call needs of the frame.
func (s *Selector) startCall(call *ssa.Inst, results []ssa.Value) Builder {
	s.results = s.typesOf(s.results[:0], results)
	s.Convention.Assign(&s.passing, s.params, s.results, mach.Outgoing)
	b := s.Start(OpCall, 0).Flag(mach.Call)
	b.Inst().Disp = int32(s.passing.Popped)
	s.defineInRegisters(b, results, s.passing.Results)
	if next := s.rest[len(results)]; s.f.Insts[next].Op == ssa.Invoke {
		b.Flag(mach.Throws)
	}
	if s.InC {
		s.FramePointer = true
		if s.f.Insts[s.previous].Op == ssa.StackMap {
			b.Inst().Disp = int32(s.previous)
		}
	} else if s.leavesInstance(call) {
		b.Inst().Cond = reloadsPinned
		s.KeepsContext = true
	}
	if s.KeepsContext || kindOf(call.Op) == ToRecord {
		s.SavesContext = true
	}
	return b
}

func (s *Selector) selectReturn(v ssa.Value) {
	b := s.Start(OpReturn, 0)
	for i, result := range s.f.Args(v) {
		b.FixedUse(result, s.Own.Results[i])
	}
}
