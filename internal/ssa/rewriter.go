package ssa

import "github.com/tamarack/tamarack/internal/base/container"

// A Rewriter fills the blocks of a function anew, one after another. For each old
// instruction, a pass may keep it, or emit others with the Builder's methods. It may also
// split the block: end the current part with Branch or Jump, and Continue in a new one. The
// old block's successors then leave from the last part.
//
// Run does all of that for a pass that looks at one instruction at a time. Others call Start,
// then Open and Close around each block, and then Finish. The zero Rewriter is ready for
// Start, and reuses its buffers from one function to the next.
type Rewriter struct {
	Builder
	// Rest is what follows, in its old block, the instruction that Run is visiting.
	Rest []Value

	order []*Block // the function's new list of blocks
	old   []Value  // the instructions that the open block had
	open  *Block
	split bool
	exits Block // holds the open block's successors once it is split
}

// Start begins to rewrite f.
func (r *Rewriter) Start(f *Func) {
	r.Func = f
	r.order = r.order[:0]
}

// Open empties one of the function's old blocks, makes it the current one, and returns the
// instructions that it had. They are good until the next Open.
func (r *Rewriter) Open(b *Block) []Value {
	container.Double(&r.Insts)
	r.old = append(r.old[:0], b.Insts...)
	b.Insts = b.Insts[:0]
	r.open, r.split = b, false
	r.Continue(b)
	return r.old
}

// Close ends what Open began.
func (r *Rewriter) Close() {
	if r.split {
		r.exits.MoveSuccs(r.order[len(r.order)-1])
	}
	r.open = nil
}

// Finish gives the function its blocks, with each new one after the old one that it was split from.
// It leaves aliases.
func (r *Rewriter) Finish() { r.SetBlocks(r.order) }

// Run rewrites f by calling visit for each instruction, which is dropped unless visit keeps
// it. It leaves no aliases.
func (r *Rewriter) Run(f *Func, visit func(v Value, inst Inst)) {
	r.Start(f)
	for _, b := range f.Blocks {
		r.Visit(b, visit)
	}
	r.Finish()
	f.DropAliases()
}

// Visit is Run for one block, between Start and Finish.
func (r *Rewriter) Visit(b *Block, visit func(v Value, inst Inst)) {
	old := r.Open(b)
	for i, v := range old {
		inst := *r.Inst(v)
		r.Pos, r.Rest = inst.Pos, old[i+1:]
		visit(v, inst)
	}
	r.Close()
}

// Keep appends an old instruction to the current block.
func (r *Rewriter) Keep(v Value) { r.Block.Insts = append(r.Block.Insts, v) }

// Change keeps v with new content.
func (r *Rewriter) Change(v Value, inst Inst) {
	*r.Inst(v) = inst
	r.Keep(v)
}

// Continue makes a new block the current one.
func (r *Rewriter) Continue(b *Block) {
	r.Block = b
	r.order = append(r.order, b)
}

// Branch is Builder.Branch, which splits the open block.
func (r *Rewriter) Branch(cond Value, yes, no *Block, hint Hint) {
	r.setExitsAside()
	r.Builder.Branch(cond, yes, no, hint)
}

// Jump is Builder.Jump, which splits the open block.
func (r *Rewriter) Jump(to *Block) {
	r.setExitsAside()
	r.Builder.Jump(to)
}

func (r *Rewriter) setExitsAside() {
	if r.open != nil && !r.split {
		r.split = true
		r.open.MoveSuccs(&r.exits)
	}
}

// LeaveIf goes to a cold block if cond is not zero. The function fill must end that block.
func (r *Rewriter) LeaveIf(cond Value, fill func()) {
	cold := r.NewBlock()
	next := r.NewBlock()
	r.Branch(cond, cold, next, FirstCold)
	r.Continue(cold)
	fill()
	r.Continue(next)
}
