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

// finish puts into SSA form the functions that are whole, and returns the first fault.
// The others can still be added to.
func (m *Module) finish() *verify.Error {
	var size uint64
	for _, b := range m.builders {
		size += uint64(len(b.code.Insts))
	}
	account := budget.NewAccount(len(m.builders), size, budget.NoLimit)
	var first *verify.Error
	affordable := true
	m.builders = slices.DeleteFunc(m.builders, func(b *Builder) bool {
		fault := b.gap()
		if fault == nil && affordable {
			affordable = b.finish(account)
		}
		first = cmp.Or(first, fault)
		return b.finished
	})
	return cmp.Or(m.misuse, first)
}

// gap says what the function lacks to be whole.
func (b *Builder) gap() *verify.Error {
	f := b.code.Func
	for _, each := range b.blocks {
		// What nothing leads to, such as the join of two branches that return, may be left open.
		if each.last != nil && (each.first == f.Entry() || len(each.first.Preds) > 0) {
			return verify.InBlock(f, each.first, "it has no terminator")
		}
	}
	if b.annotation != nil {
		return verify.InBlock(f, b.current.first, "no call follows its StackMap")
	}
	return nil
}

// finish turns the variables into values, and reports whether that was within the
// budget. If not, it is a misuse.
func (b *Builder) finish(account *budget.Account) bool {
	f := b.code.Func
	for _, each := range b.blocks {
		if b.code.Block = each.last; each.last != nil && (len(each.last.Insts) > 0 || each.last != each.first) {
			b.code.Trap(trap.Unreachable)
		}
	}
	f.Entry().Insts = slices.Insert(f.Entry().Insts, len(b.params), b.slots...)
	cutOffDeadCode(f)
	b.finished, f.Meter = true, new(budget.Meter)
	err := f.Meter.Run(context.Background(), account, budget.Job{Size: len(f.Insts), Do: func() {
		b.vars.ResolveLarge(func() ssa.DominatorTree {
			graph := new(cfg.Graph)
			graph.Sort(f)
			graph.FindDominators()
			return graph
		})
	}})
	if costly, ok := errors.AsType[*budget.Error](err); ok {
		b.defines.fail("it is too complex to compile: it has too many " + costly.Reason + " for its size")
	}
	f.SetBlocks(slices.DeleteFunc(slices.Clone(f.Blocks), func(each *ssa.Block) bool { return len(each.Insts) == 0 }))
	return err == nil
}

// cutOffDeadCode makes a trap of each way from code that cannot be reached into code
// that can. Every variable that lives there would otherwise need a phi.
func cutOffDeadCode(f *ssa.Func) {
	reached := make([]bool, len(f.Blocks))
	reached[f.Entry().ID] = true
	for work := []*ssa.Block{f.Entry()}; len(work) > 0; {
		for _, e := range container.Pop(&work).Succs {
			if !reached[e.Block.ID] {
				reached[e.Block.ID], work = true, append(work, e.Block)
			}
		}
	}
	for _, b := range f.Blocks {
		if reached[b.ID] || !slices.ContainsFunc(b.Succs, func(e ssa.Edge) bool { return reached[e.Block.ID] }) {
			continue
		}
		for i := range b.Succs {
			f.RemovePred(b.Succs[i].Block, b.Succs[i].Index)
		}
		b.Succs, *f.Inst(b.Terminator()) = nil, ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)}
	}
}
