package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// The largest callees that are inlined, in bytes of wasm code. A leaf makes no calls itself.
const (
	maxCallee       = 60 // about the size of the call that it replaces
	maxCalleeInLoop = 120
	maxLeaf         = 200
	maxLeafInLoop   = 400
)

const (
	maxInlineDepth  = 4
	maxCalleeLocals = 64
	// A function may grow by its own size, and by this many bytes more.
	growthAllowance = 1024
)

type inliner struct {
	active []uint32 // the functions being translated, outermost first
	budget int      // how many more bytes may be inlined
	// nextPos starts the positions of the next inlined body. Each gets a range of its own, so
	// that a trace can show the calls that it came through.
	nextPos ssa.Pos
}

func (t *Translator) resetInliner(function uint32) {
	t.active = append(t.active[:0], function)
	t.budget = len(t.module.definition(function).Body.Code) + growthAllowance
	t.nextPos = ssa.FirstInlined
}

// inline translates the body of callee in place of a call.
func (t *Translator) inline(callee uint32) {
	code := t.module.definition(callee).Body
	start := t.nextPos
	t.Inlined = append(t.Inlined, ssa.Inlining{Start: start, Offset: code.Offset, Call: t.Pos})
	t.nextPos += ssa.Pos(len(code.Code))
	t.budget -= len(code.Code)
	t.active = append(t.active, callee)
	t.budgetOperands(len(t.module.Signature(callee).Params))
	t.translateBody(callee, start-ssa.Pos(code.Offset))
	t.active = t.active[:len(t.active)-1]
}

func (t *Translator) worthInlining(callee uint32) bool {
	m := t.module
	if m.options.Inlines != nil {
		return m.options.Inlines(callee)
	}
	imported := m.Imported[wasm.ExternFunc]
	if !m.options.Inline || callee < imported || m.options.Listen.Has(callee) {
		return false
	}
	summary := m.Summaries[callee-imported]
	if summary&validate.TailCalls != 0 {
		return false // its tail call would leave the caller too
	}
	if len(t.active) > maxInlineDepth || slices.Contains(t.active, callee) {
		return false
	}
	definition := m.definition(callee)
	leaf := summary&validate.Calls == 0
	maxSize := min(t.budget, sizeLimit(leaf, t.frameAt(0).inLoop))
	return len(definition.Body.Code) <= maxSize && countLocals(definition) <= maxCalleeLocals
}

func sizeLimit(leaf, inLoop bool) int {
	switch {
	case leaf && inLoop:
		return maxLeafInLoop
	case leaf:
		return maxLeaf
	case inLoop:
		return maxCalleeInLoop
	}
	return maxCallee
}

func countLocals(definition *wasm.Func) (count uint64) {
	for _, run := range definition.Locals {
		count += uint64(run.Count)
	}
	return count
}
