package codegen

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A CallKind is the Scale of OpCall and OpTailCall, and says what the callee is.
// Their Disp is the bytes that the callee pops or, for a tail call, its whole
// stack area. A Cond of 1 has the pinned registers reloaded afterwards. In a
// native object the Disp of a call is the ssa.StackMap that annotates it.
type CallKind uint8

// The kinds of callee.
const (
	ToSymbol  CallKind = iota // in Imm
	ToAddress                 // in the callee register
	ToRecord                  // in the callee register
	ToRuntime                 // the request is in Imm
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

func (s *Selector) leading(values []ssa.Value, op ssa.Op) []ssa.Value {
	n := 0
	for n < len(values) && s.f.Insts[values[n]].Op == op {
		n++
	}
	return values[:n]
}

// defineInRegisters and defineFromStack take parameters, or a call's results.
func (s *Selector) defineInRegisters(b Builder, values []ssa.Value, locs []mach.Loc) {
	for _, v := range values {
		if loc := locs[s.f.Insts[v].Imm]; loc.IsReg() && s.values[v].needed {
			if s.InC && s.f.TypeOf(v) == ssa.I32 {
				raw := s.Temp(ssa.I64)
				s.unextended, v = append(s.unextended, [2]ssa.Value{v, raw}), raw
			}
			b.FixedDef(v, loc)
		}
	}
}

func (s *Selector) defineFromStack(values []ssa.Value, locs []mach.Loc) {
	for _, pair := range s.unextended {
		s.picker.PickWrap(pair[0], pair[1])
	}
	s.unextended = s.unextended[:0]
	for _, v := range values {
		if inst := s.f.Inst(v); !locs[inst.Imm].IsReg() && s.values[v].needed {
			s.picker.PickLoad(v, locs[inst.Imm])
		}
	}
}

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

func (s *Selector) call(v ssa.Value, inst *ssa.Inst) {
	kind, args, results := kindOf(inst.Op), s.f.Args(v), s.leading(s.rest, ssa.Result)
	callee := ssa.None
	if kind == ToAddress || kind == ToRecord {
		callee, args = args[len(args)-1], args[:len(args)-1]
	}
	s.params, s.results = s.typesOf(s.params[:0], args), s.typesOf(s.results[:0], results)
	var b Builder
	if inst.Op.Has(ssa.Terminator) {
		area := mach.Outgoing
		if s.InC {
			area = mach.Incoming // the parameters were read from there on entry
		}
		s.Convention.Assign(&s.passing, s.params, s.f.Signature.Results, area)
		if b = s.Start(OpTailCall, 0); !s.InC {
			b.Inst().Disp = int32(s.passing.Area)
		}
	} else {
		s.Convention.Assign(&s.passing, s.params, s.results, mach.Outgoing)
		b = s.Start(OpCall, 0).Flag(mach.Call)
		b.Inst().Disp = int32(s.passing.Popped)
		s.defineInRegisters(b, results, s.passing.Results)
		if s.f.Insts[s.rest[len(results)]].Op == ssa.Invoke {
			b.Flag(mach.Throws)
		}
		if s.InC {
			if s.FramePointer = true; s.f.Insts[s.previous].Op == ssa.StackMap {
				b.Inst().Disp = int32(s.previous)
			}
		} else if s.leavesInstance(inst) {
			b.Inst().Cond, s.KeepsContext = 1, true
		}
		s.SavesContext = s.SavesContext || s.KeepsContext || kind == ToRecord
	}
	b.Imm(int64(inst.Aux.Bits())).Inst().Scale = uint8(kind)
	if kind == ToRuntime {
		b.Imm(int64(machcode.NewRequest(inst.Performed(), inst.Shape)))
	}
	for i, arg := range args {
		b.FixedUse(arg, s.passing.Params[i])
	}
	s.picker.FinishCall(b, callee, &s.passing)
	s.Outgoing = max(s.Outgoing, s.passing.Area)
	s.defineFromStack(results, s.passing.Results)
}

func (s *Selector) leave(v ssa.Value) {
	b := s.Start(OpReturn, 0)
	for i, result := range s.f.Args(v) {
		b.FixedUse(result, s.Own.Results[i])
	}
}
