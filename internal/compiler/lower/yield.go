package lower

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// No signal interrupts checked code, so it polls: it looks for itself whether it should yield.
// To bound the time between two polls, there is one on entry to a function that makes calls,
// one at the target of every edge that closes a cycle, and one along any path that would
// otherwise be longer than maxUnpolled.
const (
	maxUnpolled = 2048 // instructions
	callLength  = 32   // what a call counts for
)

// AddPolls must follow every pass that changes edges. With countDown, each poll takes one
// from the flag, so that the code yields now and then even if nobody asks it to.
func (l *Lowerer) AddPolls(f *ssa.Func, countDown bool) {
	l.Start(f)
	l.graph.Sort(f)
	l.unpolled = container.Sized(l.unpolled, len(f.Blocks))
	for _, b := range f.Blocks {
		length := l.unpolledOnEntry(b)
		for _, v := range l.Open(b) {
			op := f.Insts[v].Op
			mayPrecede := !op.Has(ssa.Pinned) && op != ssa.Invoke
			if length >= maxUnpolled && mayPrecede {
				l.Pos = f.Insts[v].Pos
				l.poll(countDown)
				length = 0
			}
			l.Keep(v)
			length++
			if op.Has(ssa.IsCall) {
				length += callLength
			}
		}
		l.Close()
		l.unpolled[b.ID] = length
	}
	l.Finish()
}

// unpolledOnEntry returns the most instructions that may have run without a poll when b is
// reached. For a block that must poll at once, that is maxUnpolled or more.
func (l *Lowerer) unpolledOnEntry(b *ssa.Block) (length int) {
	if b.ID == 0 && makesCalls(l.Func) {
		return maxUnpolled
	}
	for _, e := range b.Preds {
		if cfg.IsBackEdge(e.Block, b) {
			return maxUnpolled
		}
		length = max(length, l.unpolled[e.Block.ID])
	}
	return length
}

// makesCalls leaves out those to Go, which polls.
func makesCalls(f *ssa.Func) bool {
	isCall := func(v ssa.Value) bool {
		op := f.Insts[v].Op
		return op.Has(ssa.IsCall) && op != ssa.CallRuntime
	}
	return slices.ContainsFunc(f.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Insts, isCall) })
}

// poll finds the flag anew each time, since a register to keep its address in is dearer.
func (l *Lowerer) poll(countDown bool) {
	holder := l.Emit(ssa.Inst{Op: ssa.YieldFlag, Type: ssa.I64})
	address := l.Load(ssa.I64, ssa.SpaceVolatile, holder, 0)
	flag := l.Load(ssa.I64, ssa.SpaceVolatile, address, 0)
	if countDown {
		flag = l.BinaryConst(ssa.Sub, flag, 1)
		l.Store(ssa.I64, ssa.SpaceVolatile, address, 0, flag)
	}
	isSet := l.BinaryConst(ssa.LtS, flag, 0)
	l.Emit(ssa.Inst{Op: ssa.YieldIf, Args: [3]ssa.Value{isSet}})
}
