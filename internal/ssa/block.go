package ssa

// A Block is a run of instructions that control enters only at the top.
type Block struct {
	ID    int32
	Cold  bool // rarely runs, however it is reached
	Hint  Hint
	Insts []Value
	Preds []Edge
	Succs []Edge
}

// An Edge is one end of a control-flow edge: the block at the other end, and
// the index of this edge in that block's list.
type Edge struct {
	Block *Block
	Index int32
}

// A Hint says which way a block's Branch or Switch is expected to go.
type Hint uint8

// The hints.
const (
	NoHint      Hint = iota
	FirstLikely      // every successor but the first is cold
	FirstCold
)

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	f.Weigh()
	if f.used == len(f.spare) {
		f.moreBlocks()
	}
	b := f.spare[f.used]
	f.used++
	b.ID = int32(len(f.Blocks))
	b.Cold = false
	b.Hint = NoHint
	b.Insts = b.Insts[:0]
	b.Preds = b.Preds[:0]
	b.Succs = b.Succs[:0]
	f.Blocks = append(f.Blocks, b)
	return b
}

// moreBlocks allocates blocks in bulk, each with room for the usual lists.
func (f *Func) moreBlocks() {
	chunk := make([]struct {
		block        Block
		insts        [8]Value
		preds, succs [2]Edge
	}, min(max(len(f.spare), 8), 1024))
	for i := range chunk {
		c := &chunk[i]
		c.block = Block{Insts: c.insts[:], Preds: c.preds[:], Succs: c.succs[:]}
		f.spare = append(f.spare, &c.block)
	}
}

// Terminator returns the last instruction of a finished block.
func (b *Block) Terminator() Value { return b.Insts[len(b.Insts)-1] }

// Phis returns the phis that lead b.
func (f *Func) Phis(b *Block) []Value {
	n := 0
	for n < len(b.Insts) && f.Insts[b.Insts[n]].Op == Phi {
		n++
	}
	return b.Insts[:n]
}

// AddSucc adds an edge from b to a block that has no phis yet.
func (b *Block) AddSucc(to *Block) {
	b.Succs = append(b.Succs, Edge{to, int32(len(to.Preds))})
	to.Preds = append(to.Preds, Edge{b, int32(len(b.Succs) - 1)})
}

// MoveSuccs hands b's outgoing edges and hint to a block that has none.
func (b *Block) MoveSuccs(to *Block) {
	b.Succs, to.Succs = to.Succs, b.Succs
	b.Hint, to.Hint = NoHint, b.Hint
	for _, e := range to.Succs {
		e.Block.Preds[e.Index].Block = to
	}
}

// SwapSuccs exchanges the two successors of a Branch.
func (b *Block) SwapSuccs() {
	b.Succs[0], b.Succs[1] = b.Succs[1], b.Succs[0]
	for i, e := range b.Succs {
		e.Block.Preds[e.Index].Index = int32(i)
	}
	if b.Hint != NoHint {
		b.Hint = FirstLikely + FirstCold - b.Hint
	}
}

// RemovePred deletes b's end of its incoming edge i, with that edge's phi
// operands. The last edge takes its index. The other end is left to the caller.
func (f *Func) RemovePred(b *Block, i int32) {
	last := len(b.Preds) - 1
	if int(i) != last {
		moved := b.Preds[last]
		b.Preds[i] = moved
		moved.Block.Succs[moved.Index].Index = i
	}
	b.Preds = b.Preds[:last]
	for _, v := range b.Insts {
		switch inst := &f.Insts[v]; inst.Op {
		case Phi:
			args := f.Args(v)
			args[i] = args[last]
			inst.Args[1]--
		case Alias: // may have been a phi, with others after it
		default:
			return
		}
	}
}

// KeepSucc turns b's terminator into a Jump along its outgoing edge i.
func (f *Func) KeepSucc(b *Block, i int) {
	for j := range b.Succs {
		if j != i {
			e := b.Succs[j]
			f.RemovePred(e.Block, e.Index)
		}
	}
	kept := b.Succs[i]
	kept.Block.Preds[kept.Index].Index = 0
	b.Succs = append(b.Succs[:0], kept)
	b.Hint = NoHint
	f.Insts[b.Terminator()] = Inst{Op: Jump}
}

// Redirect makes the edge that leaves from, whose other end has been removed, lead
// where the edge like does, with the same phi operands.
func (f *Func) Redirect(from, like Edge) {
	f.Weigh()
	to := like.Block
	for _, phi := range f.Phis(to) {
		args := f.Args(phi)
		f.SetArgs(phi, args)
		f.lists = append(f.lists, args[like.Index])
		f.Insts[phi].Args[1]++
	}
	from.Block.Succs[from.Index] = Edge{to, int32(len(to.Preds))}
	to.Preds = append(to.Preds, from)
}

// SplitEdge puts a new block on b's outgoing edge i, and returns it.
func (f *Func) SplitEdge(b *Block, i int) *Block {
	middle := f.NewBlock()
	to := b.Succs[i]
	middle.Insts = append(middle.Insts, f.Add(Inst{Op: Jump}))
	middle.Preds = append(middle.Preds, Edge{b, int32(i)})
	middle.Succs = append(middle.Succs, to)
	b.Succs[i] = Edge{middle, 0}
	to.Block.Preds[to.Index] = Edge{middle, 0}
	return middle
}

// dropped is the ID of a block that is no longer in its function.
const dropped = -1

// Dropped reports whether SetBlocks has left b out.
func (b *Block) Dropped() bool { return b.ID == dropped }

// SetBlocks makes blocks, in that order, the blocks of f. No edge may lead from
// one of them to a block that is left out; edges the other way are deleted.
func (f *Func) SetBlocks(blocks []*Block) {
	for _, b := range f.Blocks {
		b.ID = dropped
	}
	for i, b := range blocks {
		b.ID = int32(i)
	}
	for _, b := range f.Blocks {
		if !b.Dropped() {
			continue
		}
		for i := range b.Succs {
			if e := b.Succs[i]; !e.Block.Dropped() {
				f.RemovePred(e.Block, e.Index)
			}
		}
	}
	f.Blocks = append(f.Blocks[:0], blocks...)
}
