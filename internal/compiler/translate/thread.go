package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Producers that have no structured control flow, Go among them, wrap a
// function in a loop that starts with a br_table on a local, and jump by
// setting that local and branching to the loop. Where the local is a constant,
// we jump straight to the block that the table would pick.

// A dispatcher describes a loop that does nothing but switch on a local.
type dispatcher struct {
	selector ssa.Variable
	table    []*ssa.Block // set once the br_table is translated
}

// beginLoop looks ahead for nothing but blocks, one local.get and a br_table.
func (t *Translator) beginLoop(f *frame) {
	if !t.module.options.ThreadJumps && !t.metered || len(f.params) > 0 {
		return
	}
	code := t.module.definition(t.body.function).Body
	reader := binary.NewReader(wasm.Expr{Code: code.Code[t.offset-code.Offset:]})
	var in wasm.Instr
	_ = reader.Next(&in) // the loop
	for _ = reader.Next(&in); in.Op == wasm.OpBlock; {
		_ = reader.Next(&in)
	}
	if in.Op != wasm.OpLocalGet {
		return
	}
	f.selector = t.local(in.X)
	// With no operand below the index, the table's labels carry nothing.
	if code.Code[t.offset-code.Offset+reader.Offset()] == byte(wasm.OpBrTable) {
		t.dispatchLoop = len(t.frames) - 1
	}
}

// noteDispatch keeps the targets of the br_table that beginLoop saw coming.
func (t *Translator) noteDispatch() {
	if t.dispatchLoop == 0 {
		return
	}
	first := len(t.threaded)
	t.threaded = append(t.threaded, t.targets...)
	t.frames[t.dispatchLoop].table, t.dispatchLoop = t.threaded[first:], 0
}

// target is carry, but sees through a dispatch loop where it can.
func (t *Translator) target(f *frame) *ssa.Block {
	if to := t.dispatched(f); to != nil && t.module.options.ThreadJumps {
		return t.pastDispatch(to)
	}
	return t.carry(f)
}

// dispatched returns the block that the table of a dispatch loop would pick now, or nil.
func (t *Translator) dispatched(f *frame) *ssa.Block {
	if f.table != nil {
		if index, ok := t.Scalar(t.vars.Known(f.selector)); ok {
			return f.table[min(index, uint64(len(f.table)-1))]
		}
	}
	return nil
}

// endLoop marks as cold the other entries of a function whose first parameter
// selects where it starts: they only resume it after its stack was unwound.
func (t *Translator) endLoop(f *frame) {
	if f.table != nil && len(f.label.Preds) == 1 && f.selector == t.body.locals &&
		len(t.module.Signature(t.body.function).Params) > 0 {
		t.peelStart(f.label)
	}
}

// peelStart puts a test for zero before the Switch that is all of header. It leads
// where the Switch would, so that fuel is accounted for already.
func (t *Translator) peelStart(header *ssa.Block) {
	start := header.Succs[t.Cases(header.Terminator())[0]].Block
	others, current := t.NewBlock(), t.Block
	t.started = append(t.started, others)
	header.MoveSuccs(others)
	header.Insts, others.Insts = others.Insts, header.Insts
	t.Block = header
	t.Builder.Branch(t.Inst(others.Terminator()).Args[0], others, start, ssa.FirstCold)
	t.Block = current
}
