package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// Tail merging looks at the blocks that jump to one join, or at those that leave the function.
// If several end in the same instructions, that tail moves to a new block which they all jump to.
// The candidates are sorted by their code, read backward, so that equal tails are neighbours.
//
// A tail may start where the stack is empty or holds one value. That value becomes the new block's
// parameter, and in the end the result of a wasm block or if. Forward and backward jumps never
// share a tail, so the graph stays reducible and no loop takes a parameter.

type tailMerger struct {
	joins      []*ssa.Block // the work list; nil stands for leaving the function
	candidates []*ssa.Block
	common     []int // how many last instructions each candidate has in common with the one before
}

// What merging costs, in bytes.
const (
	joinCost = 4 // a new join: a wasm block, and perhaps a jump that used to fall through
	jumpCost = 2
	// In a loop, a join also costs a jump and moves on each iteration, so it must save this much more.
	loopJoinCost = 8
)

// These bounds keep the time linear.
const (
	maxTail        = 256 // instructions
	maxSharers     = 64  // blocks to look at for one tail, unless each saves more
	visitsPerBlock = 8
)

func (b *Backend) mergeTails() {
	b.joins = b.joins[:0]
	for _, block := range b.f.Blocks {
		b.node(block).rank = block.ID
		if len(block.Preds) > 1 {
			b.joins = append(b.joins, block)
		}
	}
	b.joins = append(b.joins, nil)
	firstTail := int32(len(b.f.Blocks)) // Blocks from this ID on are made here.
	visits := visitsPerBlock * len(b.f.Blocks)
	for len(b.joins) > 0 && visits > 0 {
		join := container.Pop(&b.joins)
		if join == nil {
			visits -= len(b.f.Blocks)
			b.mergeExits()
			continue
		}
		visits -= len(join.Preds)
		b.mergeJumps(join, firstTail, false)
		b.mergeJumps(join, firstTail, true)
	}
}

// mergeExits merges the tails of the blocks that leave the function.
func (b *Backend) mergeExits() {
	b.candidates = b.candidates[:0]
	for _, block := range b.f.Blocks {
		if len(block.Succs) == 0 {
			b.candidates = append(b.candidates, block)
		}
	}
	b.mergeCandidates(nil, 0)
}

// mergeJumps merges the tails of the blocks that jump backward to join, or else forward.
func (b *Backend) mergeJumps(join *ssa.Block, firstTail int32, backward bool) {
	edges := 0
	b.candidates = b.candidates[:0]
	for _, e := range join.Preds {
		// Only forward jumps lead to a tail.
		isBackward := join.ID < firstTail && b.node(e.Block).rank >= join.ID
		if isBackward != backward {
			continue
		}
		edges++
		if b.jumps(e.Block) {
			b.candidates = append(b.candidates, e.Block)
		}
	}
	b.mergeCandidates(join, edges)
}

// mergeCandidates merges tails among b.candidates. The number of edges to join in their
// direction includes those of blocks that are not candidates.
func (b *Backend) mergeCandidates(join *ssa.Block, edges int) {
	candidates := b.candidates
	if len(candidates) < 2 {
		return
	}
	slices.SortFunc(candidates, func(x, y *ssa.Block) int {
		_, order := compareTails(b.node(x).code, b.node(y).code)
		return cmp.Or(order, cmp.Compare(x.ID, y.ID))
	})
	b.common = append(b.common[:0], 0)
	for i := 1; i < len(candidates); i++ {
		n, _ := compareTails(b.node(candidates[i-1]).code, b.node(candidates[i]).code)
		b.common = append(b.common, n)
	}
	for first := 0; first < len(candidates); {
		count, length := b.bestGroup(first, join, edges)
		if count > 1 {
			b.shareTail(candidates[first:first+count], length, join)
		}
		first += count
	}
}

// bestGroup returns how many candidates from first on should share a tail, and the tail's
// length in instructions. Each further candidate saves one more copy, but may shorten the tail.
func (b *Backend) bestGroup(first int, join *ssa.Block, edges int) (count, length int) {
	leader := b.node(b.candidates[first])
	count = 1
	mostSaved := 0
	tailLength, tailBytes := maxTail+1, 0
	for next := first + 1; next < len(b.candidates); next++ {
		if b.common[next] < tailLength {
			tailLength, tailBytes = cuttableTail(leader.code, b.common[next])
		}
		others := next - first
		saved := others * tailBytes
		if join == nil {
			saved -= others*jumpCost + joinCost
		} else if others+1 < edges { // If all edges share the tail, it merges with the join for free.
			saved -= joinCost
			if b.graph.LoopOf(leader.rank) != cfg.NoLoop {
				saved -= loopJoinCost
			}
		}
		if saved > mostSaved {
			mostSaved = saved
			count, length = others+1, tailLength
		} else if tailLength == 0 || others >= maxSharers {
			break
		}
	}
	return count, length
}

// cuttableTail returns the longest tail of code, of at most limit instructions, that starts where
// the stack allows a cut.
func cuttableTail(code []instr, limit int) (length, bytes int) {
	length = limit
	for length > 0 && code[len(code)-length].below == deepStack {
		length--
	}
	for _, in := range code[len(code)-length:] {
		bytes += in.size()
	}
	return length, bytes
}

// compareTails orders code by its last instructions, and counts those that x and y have in common.
func compareTails(x, y []instr) (common, order int) {
	for ; common < min(len(x), len(y), maxTail); common++ {
		p, q := x[len(x)-1-common], y[len(y)-1-common]
		if p != q {
			return common, cmp.Or(cmp.Compare(p.op, q.op), cmp.Compare(p.x, q.x), cmp.Compare(p.y, q.y),
				cmp.Compare(p.lane, q.lane), cmp.Compare(p.below, q.below))
		}
	}
	return common, cmp.Compare(min(len(x), maxTail), min(len(y), maxTail))
}

// shareTail moves the last instructions of the sharers to a new block.
func (b *Backend) shareTail(sharers []*ssa.Block, length int, join *ssa.Block) {
	code := b.node(sharers[0]).code
	code = code[len(code)-length:]
	tail := b.newBlock(b.terminator(sharers[0]).Op, code...)
	if join != nil {
		tail.AddSucc(join)
	}
	shared := b.node(tail)
	if code[0].below != emptyStack {
		shared.param = ssa.Type(code[0].below)
	}
	for _, block := range sharers {
		n := b.node(block)
		n.code = n.code[:len(n.code)-length]
		shared.rank = max(shared.rank, n.rank)
		b.cutSuccs(block, ssa.Jump)
		block.AddSucc(tail)
	}
	// The new tail may share a shorter one with other blocks, and some sharers a longer one.
	if len(b.joins) == 0 || b.joins[len(b.joins)-1] != join {
		b.joins = append(b.joins, join)
	}
	b.joins = append(b.joins, tail)
}
