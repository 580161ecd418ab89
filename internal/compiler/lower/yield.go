package lower

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// No signal interrupts checked code, so it looks for itself whether to yield: on entry
// if it calls or tail-calls, at the target of every edge that closes a cycle, and
// along any path that would else be longer than maxUnpolled.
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
		length := 0
		if b.ID == 0 && makesCalls(f) {
			length = maxUnpolled
		}
		for _, e := range b.Preds {
			if cfg.IsBackEdge(e.Block, b) {
				length = maxUnpolled
			} else {
				length = max(length, l.unpolled[e.Block.ID])
			}
		}
		for _, v := range l.Open(b) {
			op := f.Insts[v].Op
			if length >= maxUnpolled && !op.Has(ssa.Pinned) && op != ssa.Invoke {
				l.Pos, length = f.Insts[v].Pos, 0
				l.poll(countDown)
			}
			if l.Keep(v); op.Has(ssa.IsCall) {
				length += callLength
			}
			length++
		}
		l.Close()
		l.unpolled[b.ID] = length
	}
	l.Finish()
}

// makesCalls leaves out those to Go, which polls.
func makesCalls(f *ssa.Func) bool {
	isCall := func(v ssa.Value) bool { return f.Insts[v].Op.Has(ssa.IsCall) && f.Insts[v].Op != ssa.CallRuntime }
	return slices.ContainsFunc(f.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Insts, isCall) })
}

// poll reads the flag's address anew too, since a register is dearer than that load.
func (l *Lowerer) poll(countDown bool) {
	address := l.Load(ssa.I64, ssa.SpaceVolatile, l.Context(), layout.YieldFlag)
	flag := l.Load(ssa.I64, ssa.SpaceVolatile, address, 0)
	if countDown {
		flag = l.BinaryConst(ssa.Sub, flag, 1)
		l.Store(ssa.I64, ssa.SpaceVolatile, address, 0, flag)
	}
	l.Emit(ssa.Inst{Op: ssa.YieldIf, Args: [3]ssa.Value{l.BinaryConst(ssa.LtS, flag, 0)}})
}
