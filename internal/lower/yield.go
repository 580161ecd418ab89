package lower

import (
	"slices"

	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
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
func (l *Lowerer) AddPolls(f *ir.Func, countDown bool) {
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
			if length >= maxUnpolled && !op.Has(ir.Pinned) && op != ir.Invoke {
				l.Pos, length = f.Insts[v].Pos, 0
				l.poll(countDown)
			}
			if l.Keep(v); op.Has(ir.IsCall) {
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
func makesCalls(f *ir.Func) bool {
	isCall := func(v ir.Value) bool { return f.Insts[v].Op.Has(ir.IsCall) && f.Insts[v].Op != ir.CallRuntime }
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Insts, isCall) })
}

// poll reads the flag's address anew too, since a register is dearer than that load.
func (l *Lowerer) poll(countDown bool) {
	address := l.Load(ir.I64, ir.SpaceVolatile, l.Context(), layout.YieldFlag)
	flag := l.Load(ir.I64, ir.SpaceVolatile, address, 0)
	if countDown {
		flag = l.BinaryConst(ir.Sub, flag, 1)
		l.Store(ir.I64, ir.SpaceVolatile, address, 0, flag)
	}
	l.Emit(ir.Inst{Op: ir.YieldIf, Args: [3]ir.Value{l.BinaryConst(ir.LtS, flag, 0)}})
}
