package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A listened function reports its entry, and each way out that runs code: a return, a tail call
// and an exception. The runtime finds out by itself which calls a trap has ended.
//
// Its body is translated as if it stood in a try that catches everything. So all returns meet
// after the body, and all exceptions in one clause, which reports and throws again. It is
// never inlined.

// A FuncSet is a set of function indices. It is a string so that options can be compared.
// The empty string is the empty set.
type FuncSet string

// AllFuncs holds every index. No other set ends in a zero byte.
const AllFuncs FuncSet = "\x00"

// NewFuncSet returns the set of the given indices. It has a bit for each up to the highest,
// and so leaves out those that no module can have.
func NewFuncSet(functions []uint32) FuncSet {
	var bits []byte
	for _, function := range functions {
		if function >= 2*validate.MaxEntries { // imports and definitions
			continue
		}
		if missing := int(function/8) + 1 - len(bits); missing > 0 {
			bits = append(bits, make([]byte, missing)...)
		}
		bits[function/8] |= 1 << (function % 8)
	}
	return FuncSet(bits)
}

// Has reports whether a function is in the set.
func (s FuncSet) Has(function uint32) bool {
	if s == AllFuncs {
		return true
	}
	return int(function/8) < len(s) && s[function/8]>>(function%8)&1 != 0
}

// translateListened translates the outermost function, whose arguments are the operands, with
// all its ways out.
func (t *Translator) translateListened(function uint32) {
	t.report(ssa.EventEnter, t.stack)
	try := t.open(controlFrame{kind: wasm.OpTry, params: t.module.Signature(function).Params})
	t.beginTry(try, &wasm.Instr{Op: wasm.OpTry})
	t.translateBody(function, 0)
	if t.Block != nil {
		t.report(ssa.EventReturn, t.peekN(len(t.Signature.Results)))
		t.emitReturn()
	}
	if exception := t.enterClauses(t.frameAt(0)); exception != ssa.None {
		t.report(ssa.EventThrow, []ssa.Value{exception})
		t.throw(exception, noHandler)
	}
}

// isListened reports whether the outermost function is.
func (t *Translator) isListened() bool { return t.module.options.Listen.Has(t.active[0]) }

// report emits the instructions that tell of an event in the outermost function. It must
// directly follow a checkpoint or the function's entry, so that the listener sees the exact fuel.
func (t *Translator) report(event ssa.Event, values []ssa.Value) {
	t.budgetOperands(len(values))
	var slots []ssa.Value
	for _, v := range values {
		slots = t.appendSlots(slots, v)
	}
	inst := ssa.Inst{Op: ssa.Report, Aux: ssa.IndexAux(t.active[0]), Imm: uint64(ssa.EventSlots)}
	for len(slots) > ssa.ReportSlots {
		t.EmitList(inst, slots[:ssa.ReportSlots]...)
		slots = slots[ssa.ReportSlots:]
	}
	inst.Imm = uint64(event)
	t.EmitList(inst, slots...)
	if t.metered {
		// The listener may have run other instances. Callers and callees do not expect that,
		// so the counter is claimed at once.
		t.balance = balance{}
		t.payDownTo(0)
	}
}

// appendSlots appends the operands that stand for v in a Report.
func (t *Translator) appendSlots(slots []ssa.Value, v ssa.Value) []ssa.Value {
	switch t.TypeOf(v) {
	case ssa.F32:
		return append(slots, t.Unary(ssa.Reinterpret, ssa.I32, v))
	case ssa.F64:
		return append(slots, t.Unary(ssa.Reinterpret, ssa.I64, v))
	case ssa.V128:
		half := ssa.Inst{Op: ssa.ExtractLane, Shape: ssa.I64x2, Type: ssa.I64, Args: [3]ssa.Value{v}}
		low := t.Emit(half)
		half.Imm = 1
		return append(slots, low, t.Emit(half))
	}
	return append(slots, v)
}
