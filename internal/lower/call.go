package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

// call rewrites the call v in place, since its results refer to it.
func (l *Lowerer) call(v ir.Value, inst ir.Inst) {
	args := l.Args(v)
	last := len(args) - 1
	op, tailOp := ir.CallRecord, ir.ReturnCallRecord
	switch inst.Op {
	case ir.Call, ir.ReturnCall:
		if inst.Index() >= l.module.Imported[wasm.ExternFunc] {
			l.Keep(v)
			return
		}
		l.args = append(append(l.args[:0], args...), l.record(l.fixed(ir.I32, l.module.layout.Import(inst.Index()))))
		l.SetArgs(v, l.args)
	case ir.CallRef, ir.ReturnCallRef:
		l.checkNotNull(args[last], trap.NullFunction)
		l.setLast(v, l.record(args[last]))
	default:
		if inst.Imm == 0 && l.module.FixedTable != nil {
			op, tailOp = ir.CallAddress, ir.ReturnCallAddress
			l.setLast(v, l.fixedCallee(inst.Index(), args[last], last > object.RegisterArgs))
		} else {
			l.setLast(v, l.indirectCallee(uint32(inst.Imm), inst.Index(), args[last]))
		}
	}
	if inst.Op.Has(ir.Terminator) {
		op = tailOp
	}
	call := l.Inst(v)
	call.Op, call.Aux, call.Imm = op, ir.Aux{}, 0
	l.Keep(v)
}

func (l *Lowerer) setLast(v, arg ir.Value) {
	args := l.Args(v)
	args[len(args)-1] = arg
}

// record returns the address of the layout.FuncRecord that ref refers to.
func (l *Lowerer) record(ref ir.Value) ir.Value {
	return l.Binary(ir.Add, l.storeAddress(layout.FuncRecords), l.wide(ref))
}

func (l *Lowerer) indirectCallee(table, typeIndex uint32, index ir.Value) ir.Value {
	ref := l.Load(ir.I32, ir.SpaceTable, l.tableEntry(table, index, trap.UndefinedElement), 0)
	l.checkNotNull(ref, trap.UninitializedElement)
	record := l.record(ref)
	l.requireType(l.Load(ir.I32, ir.SpaceFrozen, record, layout.RecordType), typeIndex, &test{code: trap.IndirectCallType})
	return record
}

// fixedCallee needs no check of the type: there is a table for each type, whose
// other entries lead to a helper that traps. A stack trace cannot get past a helper that
// was handed arguments on the stack, so such a call traps beforehand.
func (l *Lowerer) fixedCallee(typeIndex uint32, index ir.Value, mayUseStack bool) ir.Value {
	index = l.bound(index, l.Const(l.TypeOf(index), uint64(len(l.module.FixedTable))), trap.UndefinedElement)
	table := l.addressOf(object.FirstCallTable + typeIndex)
	distance := l.Emit(ir.Inst{Op: ir.LoadS, Type: ir.I64, Shape: ir.I32, Aux: ir.SpaceAux(ir.SpaceFrozen), Args: [3]ir.Value{l.element(table, index, 2)}})
	callee := l.Binary(ir.Add, distance, table)
	if mayUseStack {
		l.TrapIf(l.Binary(ir.Eq, callee, l.addressOf(object.HelperNullEntry)), trap.UninitializedElement)
		l.TrapIf(l.Binary(ir.Eq, callee, l.addressOf(object.HelperWrongType)), trap.IndirectCallType)
	}
	return callee
}

func (l *Lowerer) addressOf(symbol object.Symbol) ir.Value {
	return l.Emit(ir.Inst{Op: ir.SymbolAddress, Type: ir.I64, Aux: ir.IndexAux(symbol)})
}
