package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Fuel is defined on the instructions of the source, so no optimization changes the count.
//
// The store's counter is written, and checked for having run out, only at checkpoints: a call, a
// return, a throw, an unreachable, a branch to a loop and a bulk operation. So every cycle has a
// check, and the counter is exact wherever Go can see it.
//
// Between checkpoints, the fuel that is left is the value of a variable minus a debt. The debt
// is a number that the translator keeps, so charging for an instruction emits no code. To pay
// is to subtract from the variable and from the debt alike. fuel_edge.go deals with joins.

// A tariff says how an instruction is charged. The zero tariff is one unit and no checkpoint.
type tariff struct {
	free     bool
	checks   bool // it is a checkpoint
	branches bool // it is a checkpoint if it names a loop
	// A bulk operation also costs its last operand, shifted right by sizeShift.
	bulk      bool
	sizeShift uint8
}

var tariffs = func() (table [wasm.NumOps]tariff) {
	set := func(to tariff, ops ...wasm.Op) {
		for _, op := range ops {
			table[op] = to
		}
	}
	set(tariff{free: true}, wasm.OpNop, wasm.OpDrop, wasm.OpBlock, wasm.OpLoop, wasm.OpElse, wasm.OpEnd,
		wasm.OpTryTable, wasm.OpTry, wasm.OpCatch, wasm.OpCatchAll, wasm.OpDelegate)
	set(tariff{checks: true}, wasm.OpCall, wasm.OpCallIndirect, wasm.OpCallRef,
		wasm.OpReturnCall, wasm.OpReturnCallIndirect, wasm.OpReturnCallRef,
		wasm.OpThrow, wasm.OpThrowRef, wasm.OpRethrow, wasm.OpUnreachable)
	set(tariff{branches: true}, wasm.OpBr, wasm.OpBrIf, wasm.OpBrTable,
		wasm.OpBrOnNull, wasm.OpBrOnNonNull, wasm.OpBrOnCast, wasm.OpBrOnCastFail)
	set(tariff{checks: true, bulk: true, sizeShift: 3}, wasm.OpMemoryFill, wasm.OpMemoryCopy, wasm.OpMemoryInit)
	set(tariff{checks: true, bulk: true}, wasm.OpTableGrow, wasm.OpTableFill, wasm.OpTableCopy, wasm.OpTableInit,
		wasm.OpArrayNew, wasm.OpArrayNewDefault, wasm.OpArrayNewData, wasm.OpArrayNewElem,
		wasm.OpArrayFill, wasm.OpArrayCopy, wasm.OpArrayInitData, wasm.OpArrayInitElem)
	return table
}()

const (
	// maxSizeCharge caps the charge for a bulk operation. It is more than any that succeeds
	// can cost, and far from overflow.
	maxSizeCharge = 1 << 40
	// A constant charge up to maxDebtCharge just adds to the debt.
	maxDebtCharge = 1 << 10
	// dispatchCharge is for the local.get and br_table that a threaded jump skips.
	dispatchCharge = 2
)

// A fuelCounter is the part of a Translator that counts fuel.
type fuelCounter struct {
	metered  bool         // fuel is on
	fuel     ssa.Variable // the fuel that is left, plus the debt
	balance               // at the current instruction
	balances []balance    // by block, on entry
	entered  []bool       // by block, whether translation has reached it
	detours  []detour

	recent      [2]wasm.Op // the two instructions before the current one
	recentLocal uint32     // the immediate of the later of those
}

// A balance says how to find the fuel that is left at some point. With the zero balance it
// is all in the store's counter, as when an exception has been caught.
type balance struct {
	loaded  bool // the counter has been read into the variable
	claimed bool // nothing outside the instance has run since it last used the counter
	debt    int64
}

func (t *Translator) resetFuel(function uint32) {
	t.fuelCounter = fuelCounter{
		metered:  t.module.options.Fuel,
		balances: t.balances[:0],
		entered:  t.entered[:0],
		detours:  t.detours[:0],
	}
	if t.metered {
		t.fuel = t.vars.Declare(ssa.I64)
		t.balances = append(t.balances, balance{claimed: !t.module.entries[function]})
	}
}

// afterCall forgets the variable, since the callee has changed the counter.
func (t *Translator) afterCall(call ssa.Inst) {
	if t.metered {
		t.balance = balance{claimed: !t.module.mayReturnFromOutside(call)}
	}
}

// meteredInstruction charges for an instruction, and translates it.
func (t *Translator) meteredInstruction(in *wasm.Instr) {
	price := tariffs[in.Op]
	if !price.free {
		t.debt++
	}
	if price.bulk {
		t.chargeSize(t.peek(), price.sizeShift)
	}
	if price.checks || price.branches && t.mayGoBack(in) {
		t.checkpoint()
		t.dispatchLoop = 0 // no jump may be threaded past this
	}
	if in.Op == wasm.OpLoop {
		t.payDownTo(0) // so that a branch back owes nothing after its checkpoint
	}
	t.instruction(in)
	t.recent = [2]wasm.Op{t.recent[1], in.Op}
	t.recentLocal = in.X
}

// mayGoBack reports whether a branch may close a cycle. That is so if it names a loop, unless
// it is a jump through a dispatch loop to a block that comes later in the source.
func (t *Translator) mayGoBack(in *wasm.Instr) bool {
	if t.isDispatchJump(in) {
		to := t.dispatched(t.frameAt(in.X))
		return int(to.ID) < len(t.entered) && t.entered[to.ID]
	}
	isLoop := func(depth uint32) bool { return t.frameAt(depth).kind == wasm.OpLoop }
	if in.Op == wasm.OpBrTable && slices.ContainsFunc(in.Labels, isLoop) {
		return true
	}
	return isLoop(in.X)
}

// isDispatchJump reports whether a branch ends the sequence with which Go's compiler jumps:
// i32.const, local.set of a dispatch loop's selector, and br to that loop.
func (t *Translator) isDispatchJump(in *wasm.Instr) bool {
	f := t.frameAt(in.X)
	if in.Op != wasm.OpBr || f.table == nil {
		return false
	}
	return t.recent == [2]wasm.Op{wasm.OpI32Const, wasm.OpLocalSet} && t.local(t.recentLocal) == f.selector
}

// payDownTo changes the variable so that the given debt remains, and returns its new value.
// It first reads the counter into the variable, if that has not been done.
func (t *Translator) payDownTo(debt int64) ssa.Value {
	if !t.loaded {
		read := ssa.Inst{Op: ssa.FuelClaim, Type: ssa.I64}
		if t.claimed {
			read.Op = ssa.FuelGet
		}
		t.vars.Set(t.fuel, t.Emit(read))
	}
	fuel := t.vars.Get(t.fuel)
	if debt != t.debt {
		step := t.BinaryInst(ssa.Add, fuel, t.Const(ssa.I64, uint64(debt-t.debt)))
		step.Aux = ssa.HintAux(ssa.RunningTotal)
		fuel = t.Emit(step)
		t.vars.Set(t.fuel, fuel)
	}
	t.balance = balance{loaded: true, claimed: true, debt: debt}
	return fuel
}

// checkpoint writes the store's counter, and traps if the fuel has run out.
func (t *Translator) checkpoint() {
	if !t.metered || t.Block == nil {
		return
	}
	// Directly after a checkpoint in a caller or a callee, the counter is still exact.
	if unchanged := (balance{claimed: true}); t.balance == unchanged {
		return
	}
	left := t.payDownTo(0)
	t.Emit(ssa.Inst{Op: ssa.FuelSet, Args: [3]ssa.Value{left}})
}

// checkReturn is the checkpoint on leaving a body. It has the position of the body's last
// instruction, so that a trace is the same whether or not the body is inlined.
func (t *Translator) checkReturn() {
	code := t.module.definition(t.body.function).Body
	pos := t.Pos
	t.Pos = ssa.Pos(code.Offset) + ssa.Pos(len(code.Code)-1) + t.body.posShift
	t.checkpoint()
	t.Pos = pos
}

// chargeSize charges size>>shift for a bulk operation.
func (t *Translator) chargeSize(size ssa.Value, shift uint8) {
	if n, ok := t.Scalar(size); ok && n>>shift <= maxDebtCharge {
		t.debt += int64(n >> shift)
		return
	}
	var charge ssa.Value
	if t.TypeOf(size) == ssa.I32 {
		charge = t.Unary(ssa.ExtendI32U, ssa.I64, t.BinaryConst(ssa.ShrU, size, uint64(shift)))
	} else {
		charge = t.BinaryConst(ssa.ShrU, size, uint64(shift))
		belowCap := t.BinaryConst(ssa.LtU, charge, maxSizeCharge)
		charge = t.Select(belowCap, charge, t.Const(ssa.I64, maxSizeCharge))
	}
	left := t.Binary(ssa.Sub, t.payDownTo(0), charge)
	// Stop at -1, so that overdrafts cannot add up until they wrap.
	overdrawn := t.BinaryConst(ssa.LtS, left, 0)
	minusOne := t.Const(ssa.I64, ^uint64(0))
	t.vars.Set(t.fuel, t.Select(overdrawn, minusOne, left))
}
