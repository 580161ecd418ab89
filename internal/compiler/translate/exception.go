package translate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Each try has a block that tests an exception against its clauses in order. A
// throw inside it jumps there; a call inside it has an edge that leads there.
// What no clause matches goes on to the try around it, or out of the function.

const noHandler = -1

// A catcher is the part of a frame that deals with exceptions.
type catcher struct {
	handler int // the frame of the try that catches what is thrown in this one

	// For a try: where its remaining clauses are tested. It is nil until
	// something in the body can throw, and after a clause that catches all.
	clauses   *ssa.Block
	exception ssa.Variable
	catches   int // where a try_table's clauses start in Translator.catches
}

func (m *Module) tagParams(tag uint32) []wasm.ValType { return m.Types[m.TagTypes[tag]].Func.Params }

func (t *Translator) handler() int { return t.frameAt(0).handler }

func (t *Translator) beginTry(f *frame, in *wasm.Instr) {
	f.handler, f.exception, f.catches = len(t.frames)-1, t.vars.Declare(ssa.Ref), len(t.catches)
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
	returned, thrown := t.NewBlock(), t.NewBlock()
	thrown.Cold = true
	t.Block.AddSucc(returned)
	t.Block.AddSucc(thrown)
	t.End(ssa.Inst{Op: ssa.Invoke})
	t.enter(thrown)
	t.throw(t.Emit(ssa.Inst{Op: ssa.Caught, Type: ssa.Ref}), t.handler())
	t.enter(returned)
}

// enterClauses ends the current part of the try f and goes to its next clause.
// It returns the exception, or None if none can get there.
func (t *Translator) enterClauses(f *frame) ssa.Value {
	t.leave(f)
	if f.clauses == nil {
		return ssa.None
	}
	t.enter(f.clauses)
	f.clauses = nil
	return t.vars.Get(f.exception)
}

// matchTag goes on, with the payload pushed, where exception has the given tag.
// Other exceptions go to f's next clause.
func (t *Translator) matchTag(f *frame, exception ssa.Value, tag uint32) {
	matched := t.NewBlock()
	f.clauses = t.NewBlock()
	is := t.Emit(ssa.Inst{Op: ssa.ExnIs, Type: ssa.I32, Aux: ssa.IndexAux(tag), Args: [3]ssa.Value{exception}})
	t.Branch(is, matched, f.clauses, ssa.NoHint)
	t.proceed(matched)
	t.pass(len(t.module.tagParams(tag)))
	for i, typ := range t.module.tagParams(tag) {
		t.push(t.Emit(ssa.Inst{Op: ssa.ExnGet, Type: t.typeOf(typ), Aux: ssa.IndexAux(tag), Imm: uint64(i), Args: [3]ssa.Value{exception}}))
	}
}

// passOn sends the exceptions that f has not caught to another handler.
func (t *Translator) passOn(f *frame, handler int) {
	if f.clauses != nil {
		t.throw(t.enterClauses(f), handler)
	}
}

func (t *Translator) endTryTable(f *frame) {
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
		t.branch(t.frameAt(clause.Label + 1))
	}
	t.catches = t.catches[:f.catches]
	t.passOn(f, t.frameAt(1).handler)
}

// beginCatch starts a clause of the older try instruction.
func (t *Translator) beginCatch(in *wasm.Instr) {
	f := t.frameAt(0)
	f.kind, f.handler = wasm.OpCatch, t.frameAt(1).handler
	if exception := t.enterClauses(f); exception != ssa.None && in.Op == wasm.OpCatch {
		t.matchTag(f, exception, in.X)
	}
}

func (t *Translator) delegate(depth uint32) {
	t.passOn(t.frameAt(0), t.frameAt(depth+1).handler)
	t.end()
}
