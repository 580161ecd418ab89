package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Producers that have no structured control flow, Go among them, wrap a function in a dispatch
// loop, and jump by setting a local, the selector, and branching to the loop:
//
//	loop  block ... block  local.get $selector  br_table ...
//
// Where the selector is a known constant, such a branch is threaded: it goes straight to the
// block that the table would pick. This must be done here. Afterwards every local would have a
// phi at the loop's header, with an operand for every jump in the function.

// A dispatcher is the part of a frame that describes a dispatch loop.
type dispatcher struct {
	selector ssa.Variable
	table    []*ssa.Block // the targets of the br_table, once it has been translated
}

// detectDispatchLoop looks ahead from the loop that has just been opened. Fuel needs to know of
// dispatch loops even if no jumps are threaded; see mayGoBack.
func (t *Translator) detectDispatchLoop(f *controlFrame) {
	wanted := t.module.options.ThreadJumps || t.metered
	if !wanted || len(f.params) > 0 {
		return
	}
	body := t.module.definition(t.body.function).Body
	ahead := body.Code[t.offset-body.Offset:]
	reader := binary.NewReader(wasm.Expr{Code: ahead})
	var in wasm.Instr
	_ = reader.Next(&in) // the loop itself; validation has read these bytes
	_ = reader.Next(&in)
	for in.Op == wasm.OpBlock {
		_ = reader.Next(&in)
	}
	if in.Op != wasm.OpLocalGet {
		return
	}
	f.selector = t.local(in.X)
	// There is no operand below the index, so the table's labels carry no values.
	if ahead[reader.Offset()] == byte(wasm.OpBrTable) {
		t.dispatchLoop = len(t.frames) - 1
	}
}

// noteDispatch keeps the targets of the current br_table, if it belongs to a dispatch loop.
func (t *Translator) noteDispatch() {
	if t.dispatchLoop == 0 {
		return
	}
	first := len(t.dispatchTables)
	t.dispatchTables = append(t.dispatchTables, t.targets...)
	t.frames[t.dispatchLoop].table = t.dispatchTables[first:]
	t.dispatchLoop = 0
}

// target prepares a branch to f, as carry does, but threads it where it can.
func (t *Translator) target(f *controlFrame) *ssa.Block {
	if to := t.dispatched(f); to != nil && t.module.options.ThreadJumps {
		return t.pastDispatch(to)
	}
	return t.carry(f)
}

// dispatched returns the block that the table of a dispatch loop would pick now, or nil.
func (t *Translator) dispatched(f *controlFrame) *ssa.Block {
	if f.table == nil {
		return nil
	}
	index, known := t.Scalar(t.vars.Known(f.selector))
	if !known {
		return nil
	}
	defaultIndex := uint64(len(f.table) - 1)
	return f.table[min(index, defaultIndex)]
}

// markResumptionsCold handles a dispatch loop whose selector is the function's first parameter,
// and whose jumps have all been threaded. Its table then only picks where the function starts.
// Any start but the first resumes the function after its stack was unwound, which is rare.
func (t *Translator) markResumptionsCold(f *controlFrame) {
	if f.table == nil || len(f.label.Preds) != 1 {
		return
	}
	hasParams := len(t.module.Signature(t.body.function).Params) > 0
	if hasParams && f.selector == t.body.firstLocal {
		t.peelStart(f.label)
	}
}

// peelStart moves the Switch that is all of header to a cold block, behind a test for zero. The
// new edge leads where the Switch would, so its fuel is accounted for already.
func (t *Translator) peelStart(header *ssa.Block) {
	dispatch := header.Terminator()
	selector := t.Inst(dispatch).Args[0]
	start := header.Succs[t.Cases(dispatch)[0]].Block
	resume := t.NewBlock()
	t.started = append(t.started, resume)
	header.MoveSuccs(resume)
	header.Insts, resume.Insts = resume.Insts, header.Insts

	current := t.Block
	t.Block = header
	t.Builder.Branch(selector, resume, start, ssa.FirstCold)
	t.Block = current
}
