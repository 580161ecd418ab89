package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Exact stack maps cost the references times the calls and blocks that they live across.
// Where that is out of proportion to a function's size, each reference that outlives a
// call or its block is pinned: it is banished (livein.go), its slot starts as null, and
// every call has the one stack map of all those slots. Their objects then stay alive until
// the slot is written again or the function returns.

type pins struct {
	// refRoom is how many more entries references may have in live-in sets and stack maps.
	refRoom int
	pinned  []ssa.Value
	null    ssa.Value // None unless references are pinned
}

func (p *pins) pinsRefs() bool { return p.null != ssa.None }

// pinReferences follows findUses.
func (a *Allocator) pinReferences() {
	calls := int32(0) // so far
	callsAtDef := make([]int32, len(a.values))
	for _, b := range a.Order {
		for _, phi := range a.IR.Phis(b) {
			a.pin(phi)
			for _, arg := range a.IR.Args(phi) {
				a.pin(arg)
			}
		}
		for i := a.Code[b.ID].Start; i < a.Code[b.ID].End; i++ {
			before := calls
			if a.Insts[i].Flags&mach.Call != 0 {
				calls++
			}
			for _, op := range a.OperandsOf(&a.Insts[i]) {
				if op.Role != mach.Use {
					callsAtDef[op.Value] = calls
					continue
				}
				outlivesBlock := a.values[op.Value].uses != 0
				outlivesCall := callsAtDef[op.Value] != before
				if outlivesBlock || outlivesCall {
					a.pin(op.Value)
				}
			}
		}
	}
	a.mapped = append(a.mapped, a.pinned...)
}

// pin ignores values that are not references.
func (a *Allocator) pin(v ssa.Value) {
	val := &a.values[v]
	if val.isRef && !val.isConst && !val.banished {
		val.banished = true
		a.pinned = append(a.pinned, v)
	}
}

// clearPinned appends the moves that make every pinned slot null.
func (a *Allocator) clearPinned() {
	for _, v := range a.pinned {
		a.Moves = append(a.Moves, mach.Move{From: a.locate(a.null), To: a.final(a.slotOf(v)), Type: ssa.Ref})
	}
}
