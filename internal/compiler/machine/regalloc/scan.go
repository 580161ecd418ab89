package regalloc

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// scanBlock walks b backward from the values that scoreBlock found live. It
// records each operand's next use, the spans of lives, register pressure, hints
// and the references that live across calls. It leaves every urgency at 0.
func (a *Allocator) scanBlock(b *ssa.Block) {
	code := a.Code[b.ID]
	point := 2 * (a.blocks[b.ID].start + code.End - code.Start)
	var live, pressure [mach.NumClasses]int32
	a.liveRefs = a.liveRefs[:0]
	for _, v := range a.liveOut {
		a.beginSpan(v, point)
		live[a.values[v].class]++
	}
	for i := code.End; i > code.Start; {
		i--
		point -= 2
		inst := &a.Insts[i]
		operands := a.OperandsOf(inst)
		after := a.after[inst.Operands.Start:inst.Operands.End]
		for j, op := range operands {
			after[j] = a.values[op.Value].urgency
		}
		// Going backward, a result's life ends here.
		defs := 0
		for ; defs < len(operands) && operands[defs].Role != mach.Use; defs++ {
			val := &a.values[operands[defs].Value]
			pressure[val.class] = max(pressure[val.class], live[val.class])
			if val.urgency != 0 {
				live[val.class]--
			}
			a.endSpan(operands[defs].Value, point+1)
		}
		if inst.Flags&mach.Call != 0 && a.hasRefs {
			a.recordStackMap(i)
		}
		for j := defs; j < len(operands); j++ {
			op := &operands[j]
			if op.Value == ssa.None {
				continue
			}
			val := &a.values[op.Value]
			if val.urgency == 0 { // This is its last use.
				a.beginSpan(op.Value, point+1)
				live[val.class]++
				if j == 1 && operands[0].Constraint == mach.Tied {
					val.feeds = operands[0].Value
				}
				if op.Constraint == mach.Fixed && op.Loc.IsReg() {
					val.wanted = op.Loc.Reg()
				}
			}
			val.urgency = urgencyAt(code, i)
		}
	}
	a.finishScan(b, point)
	if !a.Graph.Cold[b.ID] {
		load := &a.loops[a.Graph.LoopOf(b.ID)]
		for class := range pressure {
			load.pressure[class] = max(load.pressure[class], pressure[class], live[class])
		}
	}
}

// urgencyAt returns the urgency of a value that instruction i uses next.
func urgencyAt(code mach.Range, i uint32) float32 { return usedInBlock + float32(code.End-i) }

// finishScan ends the spans of all that is live at the top of b, which is at point.
func (a *Allocator) finishScan(b *ssa.Block, point uint32) {
	liveIn := a.liveInto(b)
	for i := range liveIn {
		liveIn[i].urgency = a.values[liveIn[i].value].urgency
		a.endSpan(liveIn[i].value, point)
	}
	for _, phi := range a.IR.Phis(b) {
		a.values[phi].entryUrgency = a.values[phi].urgency
		a.endSpan(phi, point)
	}
	// What is not tracked lives only from one use in a block to the next.
	for _, v := range a.untracked {
		a.values[v].urgency = 0
	}
	a.untracked = a.untracked[:0]
}

// beginSpan notes that v is live up to end. The scan meets a span's end first.
func (a *Allocator) beginSpan(v ssa.Value, end uint32) {
	val := &a.values[v]
	val.end = end
	if !val.isTracked() {
		a.untracked = append(a.untracked, v)
	} else if val.isRef {
		a.liveRefs = append(a.liveRefs, v)
	}
}

// endSpan completes the span of v that the scan is in.
func (a *Allocator) endSpan(v ssa.Value, start uint32) {
	val := &a.values[v]
	if val.urgency == 0 {
		val.end = start + 1 // It is never used, but is still written.
	}
	val.urgency = 0
	val.hull = span{start, max(val.hull.end, val.end)}
	first, last := (start+1)/2, val.end/2 // the instructions that it lives across
	if first < last {
		val.callFreq += float32(a.callsUpTo[last] - a.callsUpTo[first])
	}
	if val.inPhi {
		a.addSpan(val, span{start, val.end})
	}
}

// recordStackMap lists the references that live across a call.
func (a *Allocator) recordStackMap(call uint32) {
	if a.pinsRefs() || a.refRoom < 0 {
		a.StackMaps[call] = mach.Range{End: uint32(len(a.pinned))}
		return
	}
	a.liveRefs = slices.DeleteFunc(a.liveRefs, func(v ssa.Value) bool { return a.values[v].urgency == 0 })
	a.refRoom -= len(a.liveRefs)
	start := len(a.mapped)
	a.mapped = append(a.mapped, a.liveRefs...)
	a.reportMemory()
	a.StackMaps[call] = mach.Range{Start: uint32(start), End: uint32(len(a.mapped))}
}
