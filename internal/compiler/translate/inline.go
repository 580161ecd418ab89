package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The limits of inlining. Sizes are bytes of wasm code.
const (
	anyCallee    = 60 // about the size of the call that it replaces
	calleeInLoop = 120
	leafCallee   = 200 // one that makes no calls
	leafInLoop   = 400

	maxInlineDepth = 4
	maxCalleeVars  = 64
	// A function may grow by its own size, and this much more.
	growthAllowance = 1024
)

type inliner struct {
	active  []uint32 // the functions being translated, outermost first
	budget  int
	nextPos ssa.Pos
}

func (t *Translator) resetInliner(function uint32) {
	t.active = append(t.active[:0], function)
	t.budget = len(t.module.definition(function).Body.Code) + growthAllowance
	t.nextPos = ssa.FirstInlined
}

// inline translates the body of callee in place of a call, if that pays.
func (t *Translator) inline(callee uint32) bool {
	if !t.worthInlining(callee) {
		return false
	}
	code := t.module.definition(callee).Body
	start := t.nextPos
	t.Inlined = append(t.Inlined, ssa.Inlining{Start: start, Offset: code.Offset, Call: t.Pos})
	t.nextPos += ssa.Pos(len(code.Code))
	t.budget -= len(code.Code)
	t.active = append(t.active, callee)
	t.pass(len(t.module.Signature(callee).Params))
	t.translateBody(callee, start-ssa.Pos(code.Offset))
	t.active = t.active[:len(t.active)-1]
	return true
}

func (t *Translator) worthInlining(callee uint32) bool {
	m := t.module
	if m.options.Inlines != nil {
		return m.options.Inlines(callee)
	}
	imported := m.Imported[wasm.ExternFunc]
	if !m.options.Inline || callee < imported || len(t.active) > maxInlineDepth {
		return false
	}
	// A tail call would leave the caller too.
	definition, summary := m.definition(callee), m.Summaries[callee-imported]
	size := len(definition.Body.Code)
	if size > t.budget || summary&validate.TailCalls != 0 || slices.Contains(t.active, callee) {
		return false
	}
	inLoop, leaf := t.frameAt(0).inLoop, summary&validate.Calls == 0
	limit := anyCallee
	switch {
	case inLoop && leaf:
		limit = leafInLoop
	case leaf:
		limit = leafCallee
	case inLoop:
		limit = calleeInLoop
	}
	if size > limit {
		return false
	}
	locals := uint64(0)
	for _, run := range definition.Locals {
		locals += uint64(run.Count)
	}
	return locals <= maxCalleeVars
}
