// Package target rewrites a portable function for one machine, until a back end
// can take it. Each pass works in place, on a copy that has no Source and only
// blocks that can be reached.
package target

import "github.com/tamarack/tamarack/internal/ir"

// stackAlign is what both C conventions keep the stack pointer a multiple of.
const stackAlign = 16

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }

// A rewriter fills each block of a function anew.
type rewriter struct {
	ir.Builder
	order []*ir.Block
	rest  []ir.Value // what follows the instruction being visited
	// enter, if set, is called at the start of each original block.
	enter func(*ir.Block)
}

func newRewriter(f *ir.Func) *rewriter { return &rewriter{Builder: ir.Builder{Func: f}} }

// run calls visit for each instruction, which is dropped unless visit keeps it.
// visit may split the block, whose edges then leave from its last part.
func (r *rewriter) run(visit func(v ir.Value, inst ir.Inst)) {
	r.walk(visit)
	r.SetBlocks(r.order)
	r.DropAliases()
}

func (r *rewriter) walk(visit func(v ir.Value, inst ir.Inst)) {
	var input []ir.Value
	var edges ir.Block
	for _, b := range r.Blocks {
		input, b.Insts = append(input[:0], b.Insts...), b.Insts[:0]
		b.MoveSuccs(&edges)
		if r.proceed(b); r.enter != nil {
			r.enter(b)
		}
		for i, v := range input {
			r.Pos, r.rest = r.Inst(v).Pos, input[i+1:]
			visit(v, *r.Inst(v))
		}
		edges.MoveSuccs(r.order[len(r.order)-1])
	}
}

func (r *rewriter) proceed(b *ir.Block) { r.Block, r.order = b, append(r.order, b) }

func (r *rewriter) keep(v ir.Value) { r.Block.Insts = append(r.Block.Insts, v) }

// change keeps v with new content.
func (r *rewriter) change(v ir.Value, inst ir.Inst) {
	*r.Inst(v) = inst
	r.keep(v)
}

// leaveIf goes to a cold block if cond is not zero. fill must end that block.
func (r *rewriter) leaveIf(cond ir.Value, fill func()) {
	cold, next := r.NewBlock(), r.NewBlock()
	r.Branch(cond, cold, next, ir.FirstCold)
	r.proceed(cold)
	fill()
	r.proceed(next)
}

func (r *rewriter) stackSlot(t ir.Type, size, align uint64) ir.Value {
	return r.Emit(ir.Inst{Op: ir.StackSlot, Type: t, Imm: size, Aux: uint32(align)})
}

// afterParams returns how many instructions must stay at the head of the entry.
func afterParams(f *ir.Func) int {
	n := 0
	for f.Inst(f.Entry().Insts[n]).Op == ir.Param {
		n++
	}
	return n
}

func isAccess(op ir.Op) bool { return op.Info().Immediates == ir.ImmAccess }
