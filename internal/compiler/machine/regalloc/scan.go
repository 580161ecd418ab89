package regalloc

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Instruction number n along Order reads at point 2n and writes at point 2n+1.

// scanBlock walks b backward from the values that scoreBlock found live. It
// records each operand's next use, the spans of lives, register pressure, hints
// and the references that live across calls. It leaves every urgency at 0.
func (a *Allocator) scanBlock(b *ssa.Block) {
	code, start := a.Code[b.ID], a.blocks[b.ID].start
	point := 2 * (start + code.End - code.Start)
	var live, pressure [mach.NumClasses]int32
	a.liveRefs = a.liveRefs[:0]
	for _, v := range a.liveOut {
		a.beginSpan(v, point)
		live[a.values[v].class]++
	}
	for i := code.End; i > code.Start; {
		i, point = i-1, point-2
		inst := &a.Insts[i]
		operands, after := a.OperandsOf(inst), a.after[inst.Operands.Start:inst.Operands.End]
		for j, op := range operands {
			after[j] = a.values[op.Value].urgency
		}
		uses := 0
		for ; uses < len(operands) && operands[uses].Role != mach.Use; uses++ {
			val := &a.values[operands[uses].Value]
			pressure[val.class] = max(pressure[val.class], live[val.class])
			if val.urgency != 0 {
				live[val.class]--
			}
			a.endSpan(operands[uses].Value, point+1)
		}
		if inst.Flags&mach.Call != 0 && a.hasRefs {
			a.recordStackMap(i)
		}
		for j := uses; j < len(operands); j++ {
			op := &operands[j]
			if op.Value == ssa.None {
				continue
			}
			val := &a.values[op.Value]
			if val.urgency == 0 {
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

func (a *Allocator) beginSpan(v ssa.Value, end uint32) {
	val := &a.values[v]
	val.end = end
	if !val.isTracked() {
		a.untracked = append(a.untracked, v)
	} else if val.isRef {
		a.liveRefs = append(a.liveRefs, v)
	}
}

func (a *Allocator) endSpan(v ssa.Value, start uint32) {
	val := &a.values[v]
	if val.urgency == 0 {
		val.end = start + 1
	}
	val.urgency = 0
	val.hull = span{start, max(val.hull.end, val.end)}
	if first, last := (start+1)/2, val.end/2; first < last {
		val.crossing += float32(a.callsUpTo[last] - a.callsUpTo[first])
	}
	if val.inPhi {
		a.addSpan(val, span{start, val.end})
	}
}

func (a *Allocator) recordStackMap(call uint32) {
	if a.null != ssa.None || a.refRoom < 0 {
		a.StackMaps[call] = mach.Range{End: uint32(len(a.pinned))}
		return
	}
	a.liveRefs = slices.DeleteFunc(a.liveRefs, func(v ssa.Value) bool { return a.values[v].urgency == 0 })
	a.refRoom -= len(a.liveRefs)
	start := len(a.mapped)
	a.mapped = append(a.mapped, a.liveRefs...)
	a.weigh()
	a.StackMaps[call] = mach.Range{Start: uint32(start), End: uint32(len(a.mapped))}
}
