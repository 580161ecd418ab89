package regalloc

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// findUses numbers the instructions, sums the frequencies of uses and of calls, and lists for
// each value the other blocks that use it.
func (a *Allocator) findUses() {
	a.exposed = append(a.exposed[:0], exposure{})
	a.callsUpTo = a.callsUpTo[:0]
	a.hasRefs = false
	calls := 0.0
	for _, b := range a.Order {
		for _, phi := range a.IR.Phis(b) {
			a.noteDef(phi, b, 0)
			a.values[phi].inPhi = true
		}
		calls = a.findUsesInCode(b, calls)
		for _, e := range b.Succs {
			for _, phi := range a.IR.Phis(e.Block) {
				arg := a.IR.Args(phi)[e.Index]
				a.values[arg].inPhi = true
				a.noteUse(arg, b, 0)
			}
		}
	}
	a.callsUpTo = append(a.callsUpTo, calls)
}

// findUsesInCode reads b's instructions. It returns calls plus the frequency of those in b.
func (a *Allocator) findUsesInCode(b *ssa.Block, calls float64) float64 {
	info := &a.blocks[b.ID]
	info.start = uint32(len(a.callsUpTo))
	info.decay = 1
	code := a.Code[b.ID]
	freq := a.Graph.Freq[b.ID]
	for i := code.Start; i < code.End; i++ {
		inst := &a.Insts[i]
		for _, op := range a.OperandsOf(inst) {
			if op.Role != mach.Use {
				a.noteDef(op.Value, b, freq)
			} else if op.Value != ssa.None {
				a.values[op.Value].useFreq += freq
				a.noteUse(op.Value, b, info.decay)
			}
		}
		a.callsUpTo = append(a.callsUpTo, calls)
		info.decay = max(info.decay*instDecay, tiny)
		if inst.Flags&mach.Call != 0 {
			calls += float64(freq)
			info.decay *= callDecay
			info.throws = info.throws || inst.Flags&mach.Throws != 0
			a.loops[a.Graph.LoopOf(b.ID)].calls += freq
		}
	}
	return calls
}

func (a *Allocator) noteDef(v ssa.Value, b *ssa.Block, freq float32) {
	val := &a.values[v]
	val.defBlock = b.ID
	val.defFreq = freq
	a.hasRefs = a.hasRefs || val.isRef
}

// noteUse records the first use of v in b. The score is 0 for a use by a phi of a successor.
func (a *Allocator) noteUse(v ssa.Value, b *ssa.Block, score float32) {
	val := &a.values[v]
	if val.mark == markOf(b) || val.isConst {
		return
	}
	val.mark = markOf(b)
	if val.defBlock == b.ID {
		// These two matter only if v is a phi.
		val.usedAtOnce = score != 0
		val.score = score
		return
	}
	a.exposed = append(a.exposed, exposure{block: b.ID, next: val.uses, score: score})
	val.uses = uint32(len(a.exposed) - 1)
}
