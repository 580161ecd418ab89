package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Switches choose what Simplify does.
type Switches uint8

// The parts of Simplify.
const (
	// Fold evaluates constants, applies algebraic rules, and resolves decided branches.
	Fold Switches = 1 << iota
	// Number reuses equal values, and conditions that are already decided.
	Number
	// Forward reuses what was loaded or stored.
	Forward
	// Hoist moves loop-invariant instructions out of their loops.
	Hoist
	// Expand lets Fold trade size for speed, and use operations that wasm lacks.
	Expand
	// Size makes the choices that suit wasm output, where keeping a value in a local costs bytes.
	Size
	// Vectorize is no part of Simplify, but stands for package vectorize where passes are turned off.
	Vectorize

	// All is everything that makes native code faster.
	All = Fold | Number | Forward | Hoist | Expand | Vectorize
)

// A walk is where Simplify is in a function, and what it knows about the values so far.
type walk struct {
	switches Switches
	block    *ssa.Block  // the current block, which is being filled anew
	input    []ssa.Value // the instructions that it had before
	pos      ssa.Pos     // of the current instruction; those that rules emit inherit it
	values   []valueInfo // by value
	// effectSeen says that the current block already holds a side effect or a possible trap.
	effectSeen bool
	narrowing  int // how many calls of narrow are under way
}

type valueInfo struct {
	block int32 // the ID of the block that defines the value; the entry's for a constant
	// version is the state of memory that a load reads or a store replaces.
	version version
	// In the blocks that these dominate, the value is known to be zero or nonzero.
	zeroIn, nonzeroIn blockRef
}

func (o *Optimizer) enabled(s Switches) bool { return o.switches&s != 0 }

// Simplify folds, numbers, forwards and hoists the instructions of f, as far as switches say.
//
// It visits the blocks once, in sorted order, so every operand but a phi's has been simplified
// before its user. Each block is emptied, and each of its instructions is then either replaced
// by an existing value or placed again. The instructions that a rule emits go through the same
// steps at once, so there is no work list and no second round. Folding a branch only removes
// edges, which keeps true every dominance that was found at the start.
//
// It needs nothing: it takes aliases and any block order. It leaves no aliases in the blocks,
// but may leave dead code, phis with one value, and unreachable blocks. MergeBlocks and
// RemoveDeadCode remove those.
func (o *Optimizer) Simplify(f *ssa.Func, switches Switches) {
	o.Func = f
	o.switches = switches
	o.graph.Analyze(f)
	o.graph.FindDominators()
	o.values = container.Zeroed(o.values, len(f.Insts))
	o.resetTable()
	o.surveyWrites()
	o.findPreheaders()
	for _, b := range f.Blocks {
		f.Meter.Poll()
		o.simplifyBlock(b)
	}
	// Back edges carry values that were rewritten after their phis were seen.
	for _, b := range f.Blocks {
		for _, phi := range f.Phis(b) {
			o.resolveArgs(phi)
		}
	}
}

func (o *Optimizer) simplifyBlock(b *ssa.Block) {
	if o.isCutOff(b) {
		o.abandon(b)
		return
	}
	o.block = b
	o.effectSeen = false
	o.input = append(o.input[:0], b.Insts...)
	b.Insts = b.Insts[:0]
	o.enterMemory(b)
	o.learnFromEdge(b)
	last := len(o.input) - 1
	body, terminator := o.input[:last], o.input[last]
	for _, v := range body {
		o.Weigh()
		o.resolveArgs(v)
		o.pos = o.Insts[v].Pos
		if same := o.simplify(v); same != v {
			o.Replace(v, same)
		}
	}
	o.resolveArgs(terminator)
	b.Insts = append(b.Insts, terminator)
	o.states[b.ID] = o.state
	if o.enabled(Fold) {
		o.foldTerminator(b)
	}
}

// isCutOff reports whether folded branches have made b unreachable: the only edges into it
// come from blocks that it dominates. This misses dead loops that have several entries, which
// is safe, because nothing is hoisted out of an irreducible loop.
func (o *Optimizer) isCutOff(b *ssa.Block) bool {
	for _, e := range b.Preds {
		if !o.graph.Dominates(b.ID, e.Block.ID) {
			return false
		}
	}
	return b.ID != 0
}

// abandon reduces an unreachable block to a trap, which may cut off its successors in turn.
func (o *Optimizer) abandon(b *ssa.Block) {
	for i := range b.Succs {
		o.RemovePred(b.Succs[i].Block, b.Succs[i].Index)
	}
	b.Succs = b.Succs[:0]
	unreachable := o.Add(ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)})
	b.Insts = append(b.Insts[:0], unreachable)
}

func (o *Optimizer) resolveArgs(v ssa.Value) {
	args := o.Args(v)
	for i, arg := range args {
		args[i] = o.Resolve(arg)
	}
}

// simplify takes one instruction through every step. It returns the value that replaces v,
// or v itself, which it has then placed in a block.
func (o *Optimizer) simplify(v ssa.Value) ssa.Value {
	if o.enabled(Fold) {
		if same := o.fold(v); same != ssa.None {
			return same
		}
	}
	if o.Insts[v].Op == ssa.Alias {
		return o.Insts[v].Args[0]
	}
	if stored := o.forward(v); stored != ssa.None {
		return stored
	}
	slot, earlier := o.lookUp(v)
	if earlier != ssa.None {
		return earlier
	}
	if slot != nil {
		*slot = v
	}
	o.place(v)
	return v
}

// place appends v to the current block, or to a loop's preheader, and records its effects.
func (o *Optimizer) place(v ssa.Value) {
	inst := o.Inst(v)
	home := o.hoist(v)
	if home == o.block {
		home.Insts = append(home.Insts, v)
		o.effectSeen = o.effectSeen || inst.IsKept()
	} else {
		terminator := home.Terminator()
		home.Insts = append(home.Insts[:len(home.Insts)-1], v, terminator)
	}
	o.info(v).block = home.ID
	if inst.Op == ssa.TrapIf {
		o.info(inst.Args[0]).zeroIn = refTo(home)
	}
	if inst.Op.Has(ssa.Writes | ssa.Safepoint) {
		o.write(v)
	}
}

// info returns what is known about v, which may have been emitted during the walk.
func (o *Optimizer) info(v ssa.Value) *valueInfo {
	if int(v) >= len(o.values) {
		o.values = container.Extended(o.values, len(o.Insts))
	}
	return &o.values[v]
}

// emit adds an instruction that a rule needs, and simplifies it in turn.
func (o *Optimizer) emit(inst ssa.Inst) ssa.Value {
	inst.Pos = o.pos
	return o.simplify(o.Add(inst))
}

func (o *Optimizer) unary(op ssa.Op, t ssa.Type, x ssa.Value) ssa.Value {
	return o.emit(ssa.Inst{Op: op, Type: t, Shape: t, Args: [3]ssa.Value{x}})
}

func (o *Optimizer) binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	return o.emit(o.BinaryInst(op, x, y))
}

func (o *Optimizer) binaryConst(op ssa.Op, x ssa.Value, bits uint64) ssa.Value {
	return o.binary(op, x, o.Const(o.TypeOf(x), bits))
}
