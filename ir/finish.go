package ir

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// finish puts the complete functions into SSA form, and returns the module's first fault. The
// functions that are not complete can still be added to.
func (m *Module) finish() *verify.Error {
	var size uint64
	for _, b := range m.builders {
		size += uint64(len(b.code.Insts))
	}
	account := budget.NewAccount(len(m.builders), size, budget.NoLimit)
	var first *verify.Error
	withinBudget := true
	for _, b := range m.builders {
		fault := b.incompleteness()
		if fault == nil && withinBudget {
			withinBudget = b.finish(account)
		}
		first = cmp.Or(first, fault)
	}
	m.builders = slices.DeleteFunc(m.builders, func(b *Builder) bool { return b.finished })
	return cmp.Or(m.misuse, first)
}

// incompleteness says what the function still lacks, or returns nil if it is complete.
func (b *Builder) incompleteness() *verify.Error {
	f := b.code.Func
	for _, each := range b.blocks {
		// A block that nothing leads to, such as the join of two branches that return, may stay open.
		isUsed := each.first == f.Entry() || len(each.first.Preds) > 0
		if isUsed && each.last != nil {
			return verify.InBlock(f, each.first, "it has no terminator")
		}
	}
	if b.stackMap != nil {
		return verify.InBlock(f, b.current.first, "no call follows its StackMap")
	}
	return nil
}

// finish puts a complete function into SSA form, and reports whether that was within the budget.
// If it was not, it records a misuse.
func (b *Builder) finish(account *budget.Account) bool {
	f := b.code.Func
	b.finished = true
	b.closeOpenBlocks()
	f.Entry().Insts = slices.Insert(f.Entry().Insts, len(b.params), b.slots...)
	cutOffDeadCode(f)

	f.Meter = new(budget.Meter)
	job := budget.Job{Size: len(f.Insts), Do: b.resolveVariables}
	err := f.Meter.Run(context.Background(), account, job)
	if costly, ok := errors.AsType[*budget.Error](err); ok {
		b.function.fail("it is too complex to compile: it has too many " + costly.Reason + " for its size")
	}

	isEmpty := func(each *ssa.Block) bool { return len(each.Insts) == 0 }
	f.SetBlocks(slices.DeleteFunc(slices.Clone(f.Blocks), isEmpty))
	return err == nil
}

// closeOpenBlocks ends with a trap the unused blocks that have code but no terminator.
func (b *Builder) closeOpenBlocks() {
	for _, each := range b.blocks {
		b.code.Block = each.last
		if each.last == nil {
			continue
		}
		if hasCode := each.last != each.first || len(each.last.Insts) > 0; hasCode {
			b.code.Trap(trap.Unreachable)
		}
	}
}

// resolveVariables replaces the variables with values and phis.
func (b *Builder) resolveVariables() {
	b.vars.ResolveLarge(func() ssa.DominatorTree {
		graph := new(cfg.Graph)
		graph.Sort(b.code.Func)
		graph.FindDominators()
		return graph
	})
}

// cutOffDeadCode ends with a trap each unreachable block that leads to a reachable one. Otherwise
// every variable that is live there would need a phi.
func cutOffDeadCode(f *ssa.Func) {
	reachable := reachableBlocks(f)
	leadsToReachable := func(e ssa.Edge) bool { return reachable[e.Block.ID] }
	for _, b := range f.Blocks {
		if reachable[b.ID] || !slices.ContainsFunc(b.Succs, leadsToReachable) {
			continue
		}
		for i := range b.Succs {
			f.RemovePred(b.Succs[i].Block, b.Succs[i].Index)
		}
		b.Succs = nil
		*f.Inst(b.Terminator()) = ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)}
	}
}

// reachableBlocks returns, by ID, whether a path from the entry leads to each block.
func reachableBlocks(f *ssa.Func) []bool {
	reachable := make([]bool, len(f.Blocks))
	reachable[f.Entry().ID] = true
	work := []*ssa.Block{f.Entry()}
	for len(work) > 0 {
		b := container.Pop(&work)
		for _, e := range b.Succs {
			if !reachable[e.Block.ID] {
				reachable[e.Block.ID] = true
				work = append(work, e.Block)
			}
		}
	}
	return reachable
}
