package amd64

import (
	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
)

// A callKind is the Scale of opCall and opTailCall, and says what the callee is.
// Their Disp is the bytes that the callee pops or, for a tail call, its whole
// stack area. A Cond of 1 has the pinned registers reloaded afterwards.
type callKind uint8

const (
	toSymbol  callKind = iota // in Imm
	toAddress                 // in calleeReg
	toRecord                  // in calleeReg
	toRuntime                 // the request is in Imm
)

func kindOf(call ir.Op) callKind {
	switch call {
	case ir.CallAddress, ir.ReturnCallAddress:
		return toAddress
	case ir.CallRecord, ir.ReturnCallRecord:
		return toRecord
	case ir.CallRuntime:
		return toRuntime
	}
	return toSymbol
}

// entry defines the parameters.
func (s *selector) entry(b *ir.Block) {
	params := s.leading(b.Insts, ir.Param)
	s.defineInRegisters(s.op(opEntry, 0), params, s.own.Params)
	s.defineFromStack(params, s.own.Params)
}

func (s *selector) leading(values []ir.Value, op ir.Op) []ir.Value {
	n := 0
	for n < len(values) && s.f.Insts[values[n]].Op == op {
		n++
	}
	return values[:n]
}

// defineInRegisters and defineFromStack take parameters, or a call's results.
func (s *selector) defineInRegisters(b builder, values []ir.Value, locs []mach.Loc) {
	for _, v := range values {
		if loc := locs[s.f.Insts[v].Imm]; loc.IsReg() && s.values[v].needed {
			if s.inC && s.f.TypeOf(v) == ir.I32 {
				raw := s.temp(ir.I64)
				s.unextended, v = append(s.unextended, [2]ir.Value{v, raw}), raw
			}
			b.fixedDef(v, loc)
		}
	}
}

func (s *selector) defineFromStack(values []ir.Value, locs []mach.Loc) {
	for _, pair := range s.unextended {
		s.op(x86.Mov, 4).def(pair[0]).rm(anywhere(pair[1]))
	}
	s.unextended = s.unextended[:0]
	for _, v := range values {
		if inst := s.f.Inst(v); !locs[inst.Imm].IsReg() && s.values[v].needed {
			op := x86.Mov
			if mach.ClassOf(inst.Type) == mach.Vector {
				op = vectorLoads[inst.Type.Size()]
			}
			s.op(op, inst.Type.Size()).def(v).at(inRM, locs[inst.Imm])
		}
	}
}

func (s *selector) caught(v ir.Value) {
	s.op(opCaught, 0).fixedDef(v, s.Convention.Args[mach.Integer][0].Loc())
	s.savesContext, s.keepsContext = true, true
}

func (s *selector) typesOf(types []ir.Type, values []ir.Value) []ir.Type {
	for _, v := range values {
		types = append(types, s.f.TypeOf(v))
	}
	return types
}

func (s *selector) call(v ir.Value, inst *ir.Inst) {
	kind, args, results := kindOf(inst.Op), s.f.Args(v), s.leading(s.rest, ir.Result)
	callee := ir.None
	if kind == toAddress || kind == toRecord {
		callee, args = args[len(args)-1], args[:len(args)-1]
	}
	s.params, s.results = s.typesOf(s.params[:0], args), s.typesOf(s.results[:0], results)
	var b builder
	if inst.Op.Has(ir.Terminator) {
		area := mach.Outgoing
		if s.inC {
			area = mach.Incoming // the parameters were read from there on entry
		}
		s.Convention.Assign(&s.passing, s.params, s.f.Signature.Results, area)
		if b = s.op(opTailCall, 0); !s.inC {
			b.inst().Disp = int32(s.passing.Area)
		}
	} else {
		s.Convention.Assign(&s.passing, s.params, s.results, mach.Outgoing)
		b = s.op(opCall, 0).flag(mach.Call)
		b.inst().Disp = int32(s.passing.Popped)
		s.defineInRegisters(b, results, s.passing.Results)
		if s.f.Insts[s.rest[len(results)]].Op == ir.Invoke {
			b.flag(mach.Throws)
		}
		if s.leavesInstance(inst) {
			b.inst().Cond, s.keepsContext = 1, true
		}
		s.savesContext = s.savesContext || s.keepsContext || kind == toRecord
	}
	b.imm(int64(inst.Aux)).inst().Scale = uint8(kind)
	if kind == toRuntime {
		b.imm(int64(object.NewRequest(ir.Op(inst.Aux), inst.Shape)))
	}
	for i, arg := range args {
		b.fixedUse(arg, s.passing.Params[i])
	}
	if s.inC {
		s.finishCCall(b, callee)
	} else if callee != ir.None {
		b.fixedUse(callee, calleeReg.Loc())
	}
	s.outgoing = max(s.outgoing, s.passing.Area)
	s.defineFromStack(results, s.passing.Results)
}

func (s *selector) terminator(v ir.Value, inst *ir.Inst) {
	switch inst.Op {
	case ir.Jump, ir.Invoke:
		s.op(opJump, 0)
	case ir.Branch:
		cond := s.branchCondition(inst.Args[0])
		s.op(opBranch, 0).when(cond)
	case ir.Switch:
		s.jumpTable(inst)
	case ir.Trap:
		s.op(opTrap, 0).imm(int64(inst.Aux))
	default:
		b := s.op(opReturn, 0)
		for i, result := range s.f.Args(v) {
			b.fixedUse(result, s.own.Results[i])
		}
	}
}

// maxPaddedTable is how long a jump table may get to spare the clamp of its index.
const maxPaddedTable = 256

// jumpTable clamps the index without a branch, so that it holds under speculation.
// The Imm of opTable is the number of entries.
func (s *selector) jumpTable(inst *ir.Inst) {
	index, last := inst.Args[0], uint64(inst.Aux-1)
	if bound := s.f.UpperBound(index); bound <= last || bound < min(maxPaddedTable, 8*last) {
		last = bound
	} else {
		clamped := s.temp(ir.I32)
		s.op(x86.CmpImm, 4).rm(anywhere(index)).imm(int64(last))
		s.op(x86.Cmov, 4).tied(inReg, clamped, s.f.Const(ir.I32, last)).rm(anywhere(index)).when(x86.Below)
		index = clamped
	}
	table, distance, target := s.temp(ir.I64), s.temp(ir.I64), s.temp(ir.I64)
	s.op(opTable, 8).def(table).imm(int64(last + 1))
	s.op(x86.Movsx32, 8).def(distance).mem(address{base: table, index: index, scale: 2})
	s.op(x86.Add, 8).tied(inReg, target, distance).rm(anywhere(table)).flag(mach.Commutes)
	s.op(opSwitch, 8).in(inRM, target)
}
