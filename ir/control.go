package ir

import (
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Block is a basic block: a sequence of instructions that control enters at the top and leaves by
// the terminator at its end. Blocks may form any graph, even an irreducible one, as long as nothing
// leads back to the function's entry block.
type Block struct{ *block }

// A block is a chain of blocks of the IR, which are called its parts. A new part starts after a
// call that has a handler, and whenever the block is entered again.
type block struct {
	builder     *Builder
	first, last *ssa.Block // last is nil once the block has its terminator
	entered     bool
	exception   Var // what Caught returns, if this is a handler
}

// NewBlock adds an empty block. To fill it, call [Builder.Enter]. The label appears in the text form
// and in errors, and need not be unique.
func (b *Builder) NewBlock(label string) Block {
	if !b.ok("NewBlock") {
		return Block{}
	}
	return b.adopt(b.code.NewBlock(), label)
}

// adopt makes a Block whose first part is the given block of the IR.
func (b *Builder) adopt(first *ssa.Block, label string) Block {
	added := &block{builder: b, first: first, last: first}
	b.code.Source.Labels[first] = label
	b.blocks = append(b.blocks, added)
	if b.current == nil {
		b.current = added
	}
	return Block{added}
}

// newPart adds a block of the IR that has the label of the current block.
func (b *Builder) newPart() *ssa.Block {
	part := b.code.NewBlock()
	labels := b.code.Source.Labels
	labels[part] = labels[b.current.first]
	return part
}

// Enter makes next the current block, to which instructions are appended. It emits no jump. The
// block must not have its terminator yet.
func (b *Builder) Enter(next Block) {
	if _, ok := b.targets("Enter", next); !ok || !b.noPendingStackMap("Enter") {
		return
	}
	b.current = next.block
	if next.last == nil {
		b.fail("Enter", "the block already has its terminator")
		return
	}
	if next.entered {
		// ssa.Variables requires each block of the IR to be filled without interruption.
		b.code.Block = next.last
		next.last = b.newPart()
		b.code.Jump(next.last)
	}
	next.entered = true
	b.enterPart(next.last)
}

func (b *Builder) enterPart(part *ssa.Block) {
	b.code.Block = part
	b.vars.Enter(part)
}

// Current returns the current block.
func (b *Builder) Current() Block { return Block{b.current} }

// Terminated reports whether the current block has its terminator.
func (b *Builder) Terminated() bool { return b.code.Block == nil }

// MarkCold tells the compiler that a block rarely runs, so that it favours the other blocks.
func (b *Builder) MarkCold(cold Block) {
	if _, ok := b.targets("MarkCold", cold); ok {
		cold.first.Cold = true
	}
}

// terminate appends a terminator, with edges to the given blocks.
func (b *Builder) terminate(method string, inst ssa.Inst, to []Block, values ...Value) {
	successors, _ := b.targets(method, to...)
	from := b.code.Block
	b.emit(method, inst, values...)
	if b.noPendingStackMap(method) {
		for _, successor := range successors {
			from.AddSucc(successor)
		}
	}
}

// Jump ends the current block with a jump to another.
func (b *Builder) Jump(to Block) { b.terminate("Jump", ssa.Inst{Op: ssa.Jump}, []Block{to}) }

// Branch ends the current block with a jump to yes if cond, an I32, is not zero, and otherwise to no.
func (b *Builder) Branch(cond Value, yes, no Block) {
	b.terminate("Branch", ssa.Inst{Op: ssa.Branch}, []Block{yes, no}, cond)
}

// Switch ends the current block with a jump to cases[index]. The index is an I32, read as unsigned.
// If it is out of range, control goes to otherwise.
func (b *Builder) Switch(index Value, cases []Block, otherwise Block) {
	targets, _ := b.targets("Switch", withLast(cases, otherwise)...)
	if _, ok := b.operands("Switch", index); ok && b.noPendingStackMap("Switch") {
		b.code.Switch(index.id, targets)
		b.current.last = nil
	}
}

// Return ends the current block by returning the given results from the function.
func (b *Builder) Return(results ...Value) {
	b.terminate("Return", ssa.Inst{Op: ssa.Return}, nil, results...)
}

// Trap ends the current block by stopping the program: with a trap in WebAssembly, and with SIGILL
// in native code.
func (b *Builder) Trap() {
	b.terminate("Trap", ssa.Inst{Op: ssa.Trap, Aux: ssa.TrapAux(trap.Unreachable)}, nil)
}

// TrapIf stops the program like [Builder.Trap] if cond, an I32, is not zero. It does not end the block.
func (b *Builder) TrapIf(cond Value) {
	b.emit("TrapIf", ssa.Inst{Op: ssa.TrapIf, Aux: ssa.TrapAux(trap.Unreachable)}, cond)
}
