package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Each try has a chain of blocks that test an exception against its clauses in order. A throw
// inside the try jumps to the chain, and a call inside it has a second edge that leads there.
// An exception that no clause matches goes on to the try around it, or out of the function.
//
// A handler is the index on the control stack of the try that catches an exception.

// noHandler says that an exception leaves the function.
const noHandler = -1

// A catcher is the part of a frame that deals with exceptions.
type catcher struct {
	handler int // for what is thrown in this frame

	// The rest is only for a try.

	// clauses is the block that tests the remaining clauses. It is nil until something in the
	// body can throw, and after a clause that catches all.
	clauses   *ssa.Block
	exception ssa.Variable // holds the exception on the way to clauses
	catches   int          // where a try_table's clauses start in Translator.catches
}

func (m *Module) tagParams(tag uint32) []wasm.ValType { return m.Types[m.TagTypes[tag]].Func.Params }

func (t *Translator) handler() int { return t.frameAt(0).handler }

func (t *Translator) beginTry(f *controlFrame, in *wasm.Instr) {
	f.handler = len(t.frames) - 1
	f.exception = t.vars.Declare(ssa.Ref)
	f.catches = len(t.catches)
	if in.Op == wasm.OpTryTable {
		t.catches = append(t.catches, in.Catches...)
	}
}

// throw ends the block by giving exception to a handler.
func (t *Translator) throw(exception ssa.Value, handler int) {
	if handler == noHandler {
		t.End(ssa.Inst{Op: ssa.Throw}, exception)
		return
	}
	f := &t.frames[handler]
	if f.clauses == nil {
		f.clauses = t.NewBlock()
	}
	t.vars.Set(f.exception, exception)
	t.Jump(f.clauses)
}

// catchFromCall gives the call just emitted a handler, if it is in a try.
func (t *Translator) catchFromCall() {
	if t.handler() == noHandler {
		return
	}
	returned := t.NewBlock()
	thrown := t.NewBlock()
	thrown.Cold = true
	t.Block.AddSucc(returned)
	t.Block.AddSucc(thrown)
	t.End(ssa.Inst{Op: ssa.Invoke})
	t.enter(thrown)
	exception := t.Emit(ssa.Inst{Op: ssa.Caught, Type: ssa.Ref})
	t.throw(exception, t.handler())
	t.enter(returned)
}

// enterClauses ends the current part of the try f and goes to its next clause.
// It returns the exception, or None if none can get there.
func (t *Translator) enterClauses(f *controlFrame) ssa.Value {
	t.leave(f)
	if f.clauses == nil {
		return ssa.None
	}
	t.enter(f.clauses)
	f.clauses = nil
	return t.vars.Get(f.exception)
}

// matchTag tests whether exception has the given tag. Translation goes on where it does, with
// the payload pushed. Other exceptions go to f's next clause.
func (t *Translator) matchTag(f *controlFrame, exception ssa.Value, tag uint32) {
	matched := t.NewBlock()
	f.clauses = t.NewBlock()
	is := t.Emit(ssa.Inst{Op: ssa.ExnIs, Type: ssa.I32, Aux: ssa.IndexAux(tag), Args: [3]ssa.Value{exception}})
	t.Branch(is, matched, f.clauses, ssa.NoHint)
	t.proceed(matched)
	t.budgetOperands(len(t.module.tagParams(tag)))
	for i, typ := range t.module.tagParams(tag) {
		get := ssa.Inst{Op: ssa.ExnGet, Type: t.typeOf(typ), Aux: ssa.IndexAux(tag), Imm: uint64(i)}
		get.Args[0] = exception
		t.push(t.Emit(get))
	}
}

// passOn sends the exceptions that f has not caught to another handler.
func (t *Translator) passOn(f *controlFrame, handler int) {
	if f.clauses != nil {
		exception := t.enterClauses(f)
		t.throw(exception, handler)
	}
}

// endTryTable emits the clauses of a try_table, now that it is known whether its body can throw.
func (t *Translator) endTryTable(f *controlFrame) {
	for _, clause := range t.catches[f.catches:] {
		if f.clauses == nil {
			break
		}
		exception := t.enterClauses(f)
		if !clause.All {
			t.matchTag(f, exception, clause.Tag)
		}
		if clause.Ref {
			t.push(exception)
		}
		t.branch(t.frameAt(clause.Label + 1)) // labels count from outside the try_table
	}
	t.catches = t.catches[:f.catches]
	t.passOn(f, t.frameAt(1).handler)
}

// beginCatch starts a clause of the older try instruction.
func (t *Translator) beginCatch(in *wasm.Instr) {
	f := t.frameAt(0)
	f.kind = wasm.OpCatch
	f.handler = t.frameAt(1).handler // a try does not catch what its own clauses throw
	exception := t.enterClauses(f)
	if exception != ssa.None && in.Op == wasm.OpCatch {
		t.matchTag(f, exception, in.X)
	}
}

// delegate ends a try whose exceptions are handled as if thrown in the frame of the given depth.
func (t *Translator) delegate(depth uint32) {
	t.passOn(t.frameAt(0), t.frameAt(depth+1).handler)
	t.end()
}
