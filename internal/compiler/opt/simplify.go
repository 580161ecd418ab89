// Package opt is the middle end. It works on both levels of the IR.
//
// Most of it is one walk over the blocks in order, in which each instruction is
// folded, looked up among those that dominate it, and hoisted out of loops.
// Each of those has a file and a switch of its own.
//
// These rules keep the sandbox and the semantics: an instruction that may trap
// stays, and keeps its order among effects; stores are never removed; an i32
// sum becomes part of an address only if it cannot wrap; nothing is forwarded
// across an atomic or a call; floats are never reassociated or fused.
package opt

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Switches choose what Simplify does.
type Switches uint8

// The parts of Simplify.
const (
	Fold    Switches = 1 << iota
	Number           // reuse equal values, and conditions already decided
	Forward          // reuse what was loaded or stored
	Hoist
	// Expand trades size for speed with operations that only machines have.
	Expand
	// Size makes the choices that suit wasm code, where a value kept costs two bytes.
	Size

	All = Fold | Number | Forward | Hoist | Expand
)

// An Optimizer runs passes over one function at a time, reusing its buffers.
// The zero Optimizer is ready for use.
type Optimizer struct {
	*ssa.Func
	graph    cfg.Graph
	switches Switches

	block  *ssa.Block
	pos    ssa.Pos
	input  []ssa.Value // what block held before the walk
	values []valueInfo // by value
	// effectSeen says that block already holds an instruction that is kept.
	effectSeen bool
	narrowing  int // the calls of narrow that are under way

	table
	memory
	preheaders []*ssa.Block // by loop

	extents cfg.Extents
	users   []int32 // by value

	live   []bool
	work   []ssa.Value
	blocks []*ssa.Block
}

type valueInfo struct {
	block int32 // where it is defined; the entry for a constant
	// version is the state of memory that a load reads or a store replaces.
	version version
	// In the blocks that these dominate, counted from 1, the value is known to
	// be zero or not to be.
	zeroIn, nonzeroIn int32
}

// Simplify rewrites f. It may leave dead code and blocks that nothing reaches.
func (o *Optimizer) Simplify(f *ssa.Func, switches Switches) {
	o.Func, o.switches = f, switches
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
	o.block, o.effectSeen = b, false
	o.input, b.Insts = append(o.input[:0], b.Insts...), b.Insts[:0]
	o.enterMemory(b)
	o.learnFromEdge(b)
	last := len(o.input) - 1
	for _, v := range o.input[:last] {
		o.Weigh()
		o.resolveArgs(v)
		o.pos = o.Insts[v].Pos
		if same := o.simplify(v); same != v {
			o.Replace(v, same)
		}
	}
	o.resolveArgs(o.input[last])
	b.Insts = append(b.Insts, o.input[last])
	o.states[b.ID] = o.state
	if o.switches&Fold != 0 {
		o.foldTerminator(b)
	}
}

// isCutOff reports whether only paths through b itself still lead to it. It misses
// dead loops that have several entries, but nothing is hoisted from around those.
func (o *Optimizer) isCutOff(b *ssa.Block) bool {
	for _, e := range b.Preds {
		if !o.graph.Dominates(b.ID, e.Block.ID) {
			return false
		}
	}
	return b.ID != 0
}

// abandon empties a block that nothing reaches.
func (o *Optimizer) abandon(b *ssa.Block) {
	for i := range b.Succs {
		o.RemovePred(b.Succs[i].Block, b.Succs[i].Index)
	}
	b.Succs = b.Succs[:0]
	b.Insts = append(b.Insts[:0], o.Add(ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)}))
}

func (o *Optimizer) resolveArgs(v ssa.Value) {
	args := o.Args(v)
	for i, arg := range args {
		args[i] = o.Resolve(arg)
	}
}

// simplify returns a value equal to v. If that is v itself, it has placed it.
func (o *Optimizer) simplify(v ssa.Value) ssa.Value {
	if o.switches&Fold != 0 {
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

func (o *Optimizer) place(v ssa.Value) {
	inst, b := o.Inst(v), o.block
	if home := o.hoist(v); home != b {
		last := len(home.Insts) - 1
		home.Insts = append(home.Insts[:last], v, home.Insts[last])
		b = home
	} else {
		b.Insts = append(b.Insts, v)
		o.effectSeen = o.effectSeen || inst.IsKept()
	}
	o.info(v).block = b.ID
	if inst.Op == ssa.TrapIf {
		o.info(inst.Args[0]).zeroIn = b.ID + 1
	}
	if inst.Op.Has(ssa.Writes | ssa.Safepoint) {
		o.write(v)
	}
}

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
