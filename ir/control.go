package ir

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Block is a place that control can go to. Any graph of blocks will do, reducible
// or not, as long as nothing leads back to the entry.
type Block struct{ *block }

// A block is a chain of the IR's blocks: it is cut after a call that has a handler,
// and where it is entered again.
type block struct {
	builder     *Builder
	first, last *ssa.Block // last is nil after the terminator
	entered     bool
	exception   Var // of a handler
}

// NewBlock adds a block. Its label appears in the text form and in errors, and need
// not be unique.
func (b *Builder) NewBlock(label string) Block {
	if !b.ok("NewBlock") {
		return Block{}
	}
	return b.adopt(b.code.NewBlock(), label)
}

func (b *Builder) adopt(first *ssa.Block, label string) Block {
	added := &block{builder: b, first: first, last: first}
	b.code.Source.Labels[first], b.blocks = label, append(b.blocks, added)
	if b.current == nil {
		b.current = added
	}
	return Block{added}
}

// newPart adds a block that is labelled like the current one.
func (b *Builder) newPart() *ssa.Block {
	part, labels := b.code.NewBlock(), b.code.Source.Labels
	labels[part] = labels[b.current.first]
	return part
}

// targets reports whether the blocks are this function's.
func (b *Builder) targets(method string, blocks ...Block) ([]*ssa.Block, bool) {
	firsts := make([]*ssa.Block, len(blocks))
	for i, to := range blocks {
		if to.block != nil && to.builder == b {
			firsts[i] = to.first
		} else if b.ok(method) {
			b.fail(method, "it names a block that is not one of this function")
		}
	}
	return firsts, b.ok(method)
}

// Enter makes a block the current one.
func (b *Builder) Enter(next Block) {
	if _, ok := b.targets("Enter", next); !ok || !b.isUnannotated("Enter") {
		return
	}
	if b.current = next.block; next.last == nil {
		b.fail("Enter", "the block already has its terminator")
		return
	}
	if b.code.Block = next.last; next.entered {
		// Variables reads each of the IR's blocks in one go.
		next.last = b.newPart()
		b.code.Jump(next.last)
	}
	b.code.Block, next.entered = next.last, true
	b.vars.Enter(next.last)
}

// Current returns the current block.
func (b *Builder) Current() Block { return Block{b.current} }

// Terminated reports whether the current block has its terminator.
func (b *Builder) Terminated() bool { return b.code.Block == nil }

// MarkCold says that a block rarely runs, which keeps it out of the others' way.
func (b *Builder) MarkCold(cold Block) {
	if _, ok := b.targets("MarkCold", cold); ok {
		cold.first.Cold = true
	}
}

// end appends a terminator.
func (b *Builder) end(method string, inst ssa.Inst, to []Block, values ...Value) {
	successors, _ := b.targets(method, to...)
	from := b.code.Block
	if b.emit(method, inst, values...); b.isUnannotated(method) {
		for _, successor := range successors {
			from.AddSucc(successor)
		}
	}
}

// Jump goes to a block.
func (b *Builder) Jump(to Block) { b.end("Jump", ssa.Inst{Op: ssa.Jump}, []Block{to}) }

// Branch goes to yes if the I32 cond is not zero, and else to no.
func (b *Builder) Branch(cond Value, yes, no Block) {
	b.end("Branch", ssa.Inst{Op: ssa.Branch}, []Block{yes, no}, cond)
}

// Switch goes to cases[index], or to otherwise if the I32 index, read as unsigned,
// is beyond them.
func (b *Builder) Switch(index Value, cases []Block, otherwise Block) {
	targets, _ := b.targets("Switch", append(cases[:len(cases):len(cases)], otherwise)...)
	if _, ok := b.operands("Switch", index); ok && b.isUnannotated("Switch") {
		b.code.Switch(index.id, targets)
		b.current.last = nil
	}
}

// Return leaves the function with its results.
func (b *Builder) Return(results ...Value) {
	b.end("Return", ssa.Inst{Op: ssa.Return}, nil, results...)
}

// Trap stops the program: in wasm with a trap, and natively with SIGILL.
func (b *Builder) Trap() {
	b.end("Trap", ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)}, nil)
}

// TrapIf traps if the I32 cond is not zero. It is no terminator.
func (b *Builder) TrapIf(cond Value) {
	b.emit("TrapIf", ssa.Inst{Op: ssa.TrapIf, Aux: ssa.TrapAux(trap.Unreachable)}, cond)
}
