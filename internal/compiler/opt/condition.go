package opt

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A condition is known to be true or false in the blocks that one side of a branch on it
// dominates, and known to be false after a TrapIf on it. Each value remembers only the latest
// block for each outcome, in its valueInfo.

// learnFromEdge records the outcome of a branch's condition, if that branch is the only way into b.
func (o *Optimizer) learnFromEdge(b *ssa.Block) {
	if len(b.Preds) != 1 || !o.enabled(Number) {
		return
	}
	edge := b.Preds[0]
	if cfg.IsBackEdge(edge.Block, b) {
		return // its source has not been rewritten yet
	}
	branch := o.Inst(edge.Block.Terminator())
	if branch.Op != ssa.Branch {
		return
	}
	cond := o.info(branch.Args[0])
	if edge.Index == 0 {
		cond.nonzeroIn = refTo(b)
	} else {
		cond.zeroIn = refTo(b)
	}
}

// truth reports whether cond is nonzero at the current point of the walk, if that is known.
func (o *Optimizer) truth(cond ssa.Value) (nonzero, known bool) {
	if bits, ok := o.Scalar(cond); ok {
		return bits != 0, true
	}
	info := o.info(cond)
	if o.isDominatedBy(info.nonzeroIn) {
		return true, true
	}
	return false, o.isDominatedBy(info.zeroIn)
}

// isDominatedBy reports whether b dominates the current block.
func (o *Optimizer) isDominatedBy(b blockRef) bool {
	return b != noBlock && o.graph.Dominates(b.id(), o.block.ID)
}

// boolean returns the constant that a comparison with the given outcome yields.
func (o *Optimizer) boolean(holds bool) ssa.Value {
	if holds {
		return o.Const(ssa.I32, 1)
	}
	return o.Const(ssa.I32, 0)
}

// bareCondition strips comparisons with zero from a condition, and reports
// whether that inverted it.
func (o *Optimizer) bareCondition(cond ssa.Value) (bare ssa.Value, inverted bool) {
	for {
		op := o.Insts[cond].Op
		if op != ssa.Eq && op != ssa.Ne {
			return cond, inverted
		}
		x, c, ok := o.withConst(cond, op)
		testsForZero := ok && c == 0 && o.TypeOf(x) == ssa.I32
		if !testsForZero {
			return cond, inverted
		}
		cond = x
		if op == ssa.Eq {
			inverted = !inverted
		}
	}
}
