package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// call rewrites the call v in place, since its results refer to it.
func (l *Lowerer) call(v ssa.Value, inst ssa.Inst) {
	args := l.Args(v)
	last := len(args) - 1
	op, tailOp := ssa.CallRecord, ssa.ReturnCallRecord
	switch inst.Op {
	case ssa.Call, ssa.ReturnCall:
		if inst.Index() >= l.module.Imported[wasm.ExternFunc] {
			l.Keep(v)
			return
		}
		l.args = append(append(l.args[:0], args...), l.record(l.fixed(ssa.I32, l.module.layout.Import(inst.Index()))))
		l.SetArgs(v, l.args)
	case ssa.CallRef, ssa.ReturnCallRef:
		l.checkNotNull(args[last], trap.NullFunction)
		l.setLast(v, l.record(args[last]))
	default:
		if inst.Imm == 0 && l.module.FixedTable != nil {
			op, tailOp = ssa.CallAddress, ssa.ReturnCallAddress
			l.setLast(v, l.fixedCallee(inst.Index(), args[last], last > machcode.RegisterArgs))
		} else {
			l.setLast(v, l.indirectCallee(uint32(inst.Imm), inst.Index(), args[last]))
		}
	}
	if inst.Op.Has(ssa.Terminator) {
		op = tailOp
	}
	call := l.Inst(v)
	call.Op, call.Aux, call.Imm = op, ssa.Aux{}, 0
	l.Keep(v)
}

func (l *Lowerer) setLast(v, arg ssa.Value) {
	args := l.Args(v)
	args[len(args)-1] = arg
}

// record returns the address of the layout.FuncRecord that ref refers to.
func (l *Lowerer) record(ref ssa.Value) ssa.Value {
	return l.Binary(ssa.Add, l.storeAddress(layout.FuncRecords), l.wide(ref))
}

func (l *Lowerer) indirectCallee(table, typeIndex uint32, index ssa.Value) ssa.Value {
	ref := l.Load(ssa.I32, ssa.SpaceTable, l.tableEntry(table, index, trap.UndefinedElement), 0)
	l.checkNotNull(ref, trap.UninitializedElement)
	record := l.record(ref)
	l.requireType(l.Load(ssa.I32, ssa.SpaceFrozen, record, layout.RecordType), typeIndex, &test{code: trap.IndirectCallType})
	return record
}

// fixedCallee needs no check of the type: there is a table for each type, whose
// other entries lead to a helper that traps. A stack trace cannot get past a helper that
// was handed arguments on the stack, so such a call traps beforehand.
func (l *Lowerer) fixedCallee(typeIndex uint32, index ssa.Value, mayUseStack bool) ssa.Value {
	index = l.bound(index, l.Const(l.TypeOf(index), uint64(len(l.module.FixedTable))), trap.UndefinedElement)
	table := l.addressOf(machcode.FirstCallTable + typeIndex)
	distance := l.Emit(ssa.Inst{Op: ssa.LoadS, Type: ssa.I64, Shape: ssa.I32, Aux: ssa.SpaceAux(ssa.SpaceFrozen), Args: [3]ssa.Value{l.element(table, index, 2)}})
	callee := l.Binary(ssa.Add, distance, table)
	if mayUseStack {
		l.TrapIf(l.Binary(ssa.Eq, callee, l.addressOf(machcode.HelperNullEntry)), trap.UninitializedElement)
		l.TrapIf(l.Binary(ssa.Eq, callee, l.addressOf(machcode.HelperWrongType)), trap.IndirectCallType)
	}
	return callee
}

func (l *Lowerer) addressOf(symbol machcode.Symbol) ssa.Value {
	return l.Emit(ssa.Inst{Op: ssa.SymbolAddress, Type: ssa.I64, Aux: ssa.IndexAux(symbol)})
}
