package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Blocks that end alike, and then jump to one place or leave the function, can
// share their tail. It may start where the stack holds one value, which becomes
// the result of a block or an if. Forward and backward jumps are never mixed, so
// the graph stays reducible and no loop takes a value.

type tailMerger struct {
	joins   []*ssa.Block // to look at; nil stands for leaving the function
	sharers []*ssa.Block
	common  []int // how many instructions each sharer has in common with the one before
}

const (
	// What a new join costs, in bytes: a block, and perhaps a jump that fell through.
	joinCost = 4
	jumpCost = 2
	// In a loop it also costs a jump and moves on each trip, so it must save this much more.
	loopJoinCost = 8
	// Bounds that keep the time linear.
	maxTail        = 256
	maxSharers     = 64
	visitsPerBlock = 8
)

func (b *Backend) mergeTails() {
	b.joins = b.joins[:0]
	for _, block := range b.f.Blocks {
		if b.node(block).rank = block.ID; len(block.Preds) > 1 {
			b.joins = append(b.joins, block)
		}
	}
	b.joins = append(b.joins, nil)
	sorted := len(b.f.Blocks) // the blocks after these are tails, which only forward jumps reach
	for visits := visitsPerBlock * len(b.f.Blocks); len(b.joins) > 0 && visits > 0; {
		join := container.Pop(&b.joins)
		if join == nil {
			visits -= len(b.f.Blocks)
			b.sharers = slices.DeleteFunc(append(b.sharers[:0], b.f.Blocks...), func(block *ssa.Block) bool { return len(block.Succs) > 0 })
			b.mergeAmong(nil, 0)
			continue
		}
		visits -= len(join.Preds)
		for _, backward := range [...]bool{false, true} {
			edges := 0
			b.sharers = b.sharers[:0]
			for _, e := range join.Preds {
				if isBackward := int(join.ID) < sorted && b.node(e.Block).rank >= join.ID; isBackward == backward {
					if edges++; b.jumps(e.Block) {
						b.sharers = append(b.sharers, e.Block)
					}
				}
			}
			b.mergeAmong(join, edges)
		}
	}
}

// mergeAmong merges tails of the sharers, which are among so many edges to join.
func (b *Backend) mergeAmong(join *ssa.Block, edges int) {
	sharers := b.sharers
	if len(sharers) < 2 {
		return
	}
	slices.SortFunc(sharers, func(x, y *ssa.Block) int {
		_, order := compareTails(b.node(x).code, b.node(y).code)
		return cmp.Or(order, cmp.Compare(x.ID, y.ID))
	})
	b.common = append(b.common[:0], 0)
	for i := 1; i < len(sharers); i++ {
		n, _ := compareTails(b.node(sharers[i-1]).code, b.node(sharers[i]).code)
		b.common = append(b.common, n)
	}
	for first := 0; first < len(sharers); {
		count, length := b.bestGroup(first, join, edges)
		if count > 1 {
			b.shareTail(sharers[first:first+count], length, join)
		}
		first += count
	}
}

// bestGroup returns how many sharers from first on should share a tail, and its length.
func (b *Backend) bestGroup(first int, join *ssa.Block, edges int) (count, length int) {
	code := b.node(b.sharers[first]).code
	count = 1
	best, bytes, n := 0, 0, maxTail+1
	for next := first + 1; next < len(b.sharers); next++ {
		if b.common[next] < n {
			for n = b.common[next]; n > 0 && code[len(code)-n].below == deep; {
				n--
			}
			bytes = 0
			for _, in := range code[len(code)-n:] {
				bytes += in.size()
			}
		}
		others := next - first
		saved := others * bytes
		if join == nil {
			saved -= others*jumpCost + joinCost
		} else if others+1 < edges {
			if saved -= joinCost; b.graph.LoopOf(b.node(b.sharers[first]).rank) != cfg.NoLoop {
				saved -= loopJoinCost
			}
		}
		if saved > best {
			best, count, length = saved, others+1, n
		} else if n == 0 || others >= maxSharers {
			break
		}
	}
	return count, length
}

// compareTails orders code by its last instructions, and counts those in common.
func compareTails(x, y []instr) (common, order int) {
	for ; common < min(len(x), len(y), maxTail); common++ {
		if p, q := x[len(x)-1-common], y[len(y)-1-common]; p != q {
			return common, cmp.Or(cmp.Compare(p.op, q.op), cmp.Compare(p.x, q.x), cmp.Compare(p.y, q.y),
				cmp.Compare(p.lane, q.lane), cmp.Compare(p.below, q.below))
		}
	}
	return common, cmp.Compare(min(len(x), maxTail), min(len(y), maxTail))
}

func (b *Backend) shareTail(sharers []*ssa.Block, length int, join *ssa.Block) {
	code := b.node(sharers[0]).code
	code = code[len(code)-length:]
	tail := b.newBlock(b.exit(sharers[0]).Op, code...)
	if join != nil {
		tail.AddSucc(join)
	}
	shared := b.node(tail)
	if code[0].below != emptyStack {
		shared.param = ssa.Type(code[0].below)
	}
	for _, block := range sharers {
		n := b.node(block)
		n.code, shared.rank = n.code[:len(n.code)-length], max(shared.rank, n.rank)
		b.cutSuccs(block, ssa.Jump)
		block.AddSucc(tail)
	}
	if len(b.joins) == 0 || b.joins[len(b.joins)-1] != join {
		b.joins = append(b.joins, join)
	}
	b.joins = append(b.joins, tail)
}
