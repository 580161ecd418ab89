package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// call lowers a call or a tail call. It rewrites v in place, since the results refer to it.
//
// A direct call to one of the module's own functions stays as it is. Every other call gets its
// callee as its last operand: the address of a layout.FuncRecord, which names the callee's code
// and instance, or just the address of code where the callee is known to be in this instance.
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
		ref := l.fixed(ssa.I32, l.module.layout.Import(inst.Index()))
		l.args = append(l.args[:0], args...)
		l.args = append(l.args, l.record(ref))
		l.SetArgs(v, l.args)
	case ssa.CallRef, ssa.ReturnCallRef:
		l.checkNotNull(args[last], trap.NullFunction)
		l.setCallee(v, l.record(args[last]))
	case ssa.CallIndirect, ssa.ReturnCallIndirect:
		table := uint32(inst.Imm)
		if table == 0 && l.module.FixedTable != nil {
			op, tailOp = ssa.CallAddress, ssa.ReturnCallAddress
			mayUseStack := last > machcode.RegisterArgs
			l.setCallee(v, l.fixedCallee(inst.Index(), args[last], mayUseStack))
		} else {
			l.setCallee(v, l.indirectCallee(table, inst.Index(), args[last]))
		}
	}
	if inst.Op.Has(ssa.Terminator) {
		op = tailOp
	}
	call := l.Inst(v)
	call.Op = op
	call.Aux = ssa.Aux{}
	call.Imm = 0
	l.Keep(v)
}

func (l *Lowerer) setCallee(call, callee ssa.Value) {
	args := l.Args(call)
	args[len(args)-1] = callee
}

// record returns the address of the layout.FuncRecord that ref refers to.
func (l *Lowerer) record(ref ssa.Value) ssa.Value {
	records := l.storeBase(layout.FuncRecords)
	return l.Binary(ssa.Add, records, l.wide(ref))
}

// funcTypeID returns the type ID of the function with the given record.
func (l *Lowerer) funcTypeID(record ssa.Value) ssa.Value {
	return l.Load(ssa.I32, ssa.SpaceFrozen, record, layout.RecordType)
}

// indirectCallee returns the record of the function at an index of a table. It traps unless
// there is one, of the given type.
func (l *Lowerer) indirectCallee(table, typeIndex uint32, index ssa.Value) ssa.Value {
	entry := l.tableEntry(table, index, trap.UndefinedElement)
	ref := l.Load(ssa.I32, ssa.SpaceTable, entry, 0)
	l.checkNotNull(ref, trap.UninitializedElement)
	record := l.record(ref)
	l.requireType(l.funcTypeID(record), typeIndex, &typeTest{code: trap.IndirectCallType})
	return record
}

// fixedCallee returns the address of the code at an index of the call table for a type. It needs
// no check for null or of the type, since such entries lead to a helper that traps.
func (l *Lowerer) fixedCallee(typeIndex uint32, index ssa.Value, mayUseStack bool) ssa.Value {
	length := l.Const(l.TypeOf(index), uint64(len(l.module.FixedTable)))
	index = l.bound(index, length, trap.UndefinedElement)
	table := l.addressOf(machcode.FirstCallTable + typeIndex)
	// An entry is the signed distance from the table to the code.
	entry := l.element(table, index, entryShift)
	frozen := ssa.SpaceAux(ssa.SpaceFrozen)
	distance := l.Emit(ssa.Inst{Op: ssa.LoadS, Type: ssa.I64, Shape: ssa.I32, Aux: frozen, Args: [3]ssa.Value{entry}})
	callee := l.Binary(ssa.Add, distance, table)
	if mayUseStack {
		// A stack trace cannot get past a helper that was handed arguments on the stack, so trap here.
		l.TrapIf(l.Binary(ssa.Eq, callee, l.addressOf(machcode.HelperNullEntry)), trap.UninitializedElement)
		l.TrapIf(l.Binary(ssa.Eq, callee, l.addressOf(machcode.HelperWrongType)), trap.IndirectCallType)
	}
	return callee
}

func (l *Lowerer) addressOf(symbol machcode.Symbol) ssa.Value {
	return l.Emit(ssa.Inst{Op: ssa.SymbolAddress, Type: ssa.I64, Aux: ssa.IndexAux(symbol)})
}
