package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Fuel is defined on the instructions of the source, so no optimization changes
// the count. The store's counter is written, and checked, only at checkpoints: a
// call, a return, a throw, an unreachable, a branch to a loop and a bulk operation.
// Every cycle has one, and the counter is exact wherever Go can see it.
//
// In between, the fuel that is left is a variable less a debt, which is known
// while translating. The first edge into a block gives the block its debt and costs
// no code. Each later edge pays the difference.

// A tariff is how one instruction is charged. The zero tariff is one unit.
type tariff struct {
	free, checks bool
	branches     bool // it checks if it names a loop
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
	// maxSizeCharge is beyond any operation that can succeed, and far from overflow.
	maxSizeCharge = 1 << 40
	// A constant charge up to maxDebtCharge just adds to the debt.
	maxDebtCharge = 1 << 10
	// dispatchCharge is for the local.get and br_table that a threaded jump skips.
	dispatchCharge = 2
)

type meter struct {
	metered bool
	fuel    ssa.Variable
	account
	accounts    []account // on entry, by block
	detours     []detour
	entered     []bool     // by block
	recent      [2]wasm.Op // the instructions before this one
	recentLocal uint32     // the immediate of the last
}

// An account says how much fuel is left at some point. The zero account has it all
// in the store's counter, as when an exception has been caught.
type account struct {
	loaded  bool // into the variable
	claimed bool // no other instance has run since this one used the counter
	debt    int64
}

// A detour is a block that does the accounting for one edge. It is filled last,
// since filling a block forgets the values that variables are known to have.
type detour struct {
	block, to *ssa.Block
	pos       ssa.Pos
	charge    int64
}

func (t *Translator) resetMeter(function uint32) {
	t.meter = meter{metered: t.module.options.Fuel, accounts: t.accounts[:0], detours: t.detours[:0], entered: t.entered[:0]}
	if t.metered {
		t.fuel = t.vars.Declare(ssa.I64)
		t.accounts = append(t.accounts, account{claimed: !t.module.entries[function]})
	}
}

// afterCall forgets the variable, since the callee has changed the counter.
func (t *Translator) afterCall(call ssa.Inst) {
	if t.metered {
		t.account = account{claimed: !t.module.mayReturnFromOutside(call)}
	}
}

// meteredInstruction is instruction with its charge.
func (t *Translator) meteredInstruction(in *wasm.Instr) {
	price := tariffs[in.Op]
	if !price.free {
		t.debt++
	}
	if price.bulk {
		t.chargeSize(t.peekN(1)[0], price.sizeShift)
	}
	if price.checks || price.branches && t.mayGoBack(in) {
		t.checkpoint()
		t.dispatchLoop = 0 // no jump may be threaded past this
	}
	if in.Op == wasm.OpLoop {
		t.payDownTo(0) // so that a branch back owes nothing after its checkpoint
	}
	t.instruction(in)
	t.recent, t.recentLocal = [2]wasm.Op{t.recent[1], in.Op}, in.X
}

// mayGoBack reports whether a branch names a loop. It excepts the way in which Go
// jumps forward: i32.const, local.set of a dispatch loop's selector, and br.
func (t *Translator) mayGoBack(in *wasm.Instr) bool {
	f := t.frameAt(in.X)
	if in.Op == wasm.OpBr && f.table != nil &&
		t.recent == [2]wasm.Op{wasm.OpI32Const, wasm.OpLocalSet} && t.local(t.recentLocal) == f.selector {
		to := t.dispatched(f)
		return int(to.ID) < len(t.entered) && t.entered[to.ID]
	}
	isLoop := func(depth uint32) bool { return t.frameAt(depth).kind == wasm.OpLoop }
	return isLoop(in.X) || in.Op == wasm.OpBrTable && slices.ContainsFunc(in.Labels, isLoop)
}

// payDownTo returns the variable's value after changing it so that debt is owed.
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
	t.account = account{loaded: true, claimed: true, debt: debt}
	return fuel
}

// checkpoint has nothing to do if it directly follows one in a caller or callee.
func (t *Translator) checkpoint() {
	if t.metered && t.Block != nil && t.account != (account{claimed: true}) {
		t.Emit(ssa.Inst{Op: ssa.FuelSet, Args: [3]ssa.Value{t.payDownTo(0)}})
	}
}

// checkReturn is the checkpoint on leaving a body. However that is left, and
// whether or not it is inlined, a trace shows its end.
func (t *Translator) checkReturn() {
	code, pos := t.module.definition(t.body.function).Body, t.Pos
	t.Pos = ssa.Pos(code.Offset) + ssa.Pos(len(code.Code)-1) + t.body.posShift
	t.checkpoint()
	t.Pos = pos
}

// chargeSize stops at -1, so that overdrafts cannot add up until they wrap.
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
		charge = t.Select(t.BinaryConst(ssa.LtU, charge, maxSizeCharge), charge, t.Const(ssa.I64, maxSizeCharge))
	}
	left := t.Binary(ssa.Sub, t.payDownTo(0), charge)
	t.vars.Set(t.fuel, t.Select(t.BinaryConst(ssa.LtS, left, 0), t.Const(ssa.I64, ^uint64(0)), left))
}

func (t *Translator) accountOf(b *ssa.Block) *account {
	for len(t.accounts) <= int(b.ID) {
		t.accounts = append(t.accounts, account{})
	}
	return &t.accounts[b.ID]
}

// openAccount goes on with the account of the block that has just been started.
func (t *Translator) openAccount() {
	if t.metered {
		t.account = *t.accountOf(t.Block)
		t.entered = container.Extended(t.entered, len(t.accounts))
		t.entered[t.Block.ID] = true
	}
}

// payFor makes the debt that of b, if b has one yet.
func (t *Translator) payFor(b *ssa.Block) {
	if theirs := *t.accountOf(b); theirs.loaded {
		t.payDownTo(theirs.debt)
	} else {
		t.payDownTo(t.debt)
	}
}

// edgeTo returns the block to go to in order to reach b with the present account.
func (t *Translator) edgeTo(b *ssa.Block) *ssa.Block {
	if theirs := t.accountOf(b); theirs.loaded && *theirs != t.account {
		b = t.newDetour(detour{to: b, pos: t.Pos})
	}
	*t.accountOf(b) = t.account
	return b
}

func (t *Translator) newDetour(d detour) *ssa.Block {
	d.block = t.NewBlock()
	t.detours, t.started = append(t.detours, d), append(t.started, d.block)
	return d.block
}

// pastDispatch returns the block to go to for a jump that is threaded to b.
func (t *Translator) pastDispatch(b *ssa.Block) *ssa.Block {
	if !t.metered {
		return b
	}
	return t.newDetour(detour{to: b, pos: t.Pos, charge: dispatchCharge})
}

func (t *Translator) fillDetours() {
	for _, d := range t.detours {
		t.Block, t.Pos = d.block, d.pos
		t.vars.Enter(d.block)
		t.openAccount()
		t.debt += d.charge
		t.Jump(d.to)
	}
}

// Jump is the builder's, with the accounting for its edge.
func (t *Translator) Jump(to *ssa.Block) {
	if t.metered {
		t.payFor(to)
		to = t.edgeTo(to)
	}
	t.Builder.Jump(to)
}

// Branch is the builder's, with the accounting for its edges.
func (t *Translator) Branch(cond ssa.Value, yes, no *ssa.Block, hint ssa.Hint) {
	if t.metered {
		t.payFor(yes)
		yes, no = t.edgeTo(yes), t.edgeTo(no)
	}
	t.Builder.Branch(cond, yes, no, hint)
}

// Switch is the builder's, with the accounting for its edges. It may change targets.
func (t *Translator) Switch(index ssa.Value, targets []*ssa.Block) {
	if t.metered {
		t.payDownTo(t.debt)
		edges := map[*ssa.Block]*ssa.Block{}
		for i, b := range targets {
			if edges[b] == nil {
				edges[b] = t.edgeTo(b)
			}
			targets[i] = edges[b]
		}
	}
	t.Builder.Switch(index, targets)
}
