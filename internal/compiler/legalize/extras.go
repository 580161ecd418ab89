package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A StackMap instruction annotates the call that follows it. Its operands are the call's extra
// values, which the object's stack maps must locate for as long as the call runs.

// An Extra is one of the extra values of an annotated call, once it has a place.
type Extra struct {
	// Value is a constant, a stack slot of the author's, or a slot that holds the value.
	Value ssa.Value
	// Held is the type of what the slot holds for the call, or Void in the first two cases.
	Held ssa.Type
}

// PlaceExtras readies each StackMap for the back end. Its references are kept alive across the
// call, and its other values are stored in slots, unless they are scalar constants or slots
// already. It returns those other values, by StackMap. It follows the optimizer.
func PlaceExtras(f *ssa.Func) map[ssa.Value][]Extra {
	p := extraPlacer{extras: map[ssa.Value][]Extra{}}
	p.Run(f, p.visit)
	prependToEntry(f, p.slots...)
	return p.extras
}

type extraPlacer struct {
	rewriter
	extras map[ssa.Value][]Extra
	slots  []ssa.Value // all calls share them
	refs   []ssa.Value // to keep alive until the annotated call has returned
}

func (p *extraPlacer) visit(v ssa.Value, inst ssa.Inst) {
	if inst.Op == ssa.StackMap {
		p.place(v)
		p.Keep(v)
		return
	}
	p.Keep(v)
	if len(p.refs) == 0 || p.Inst(p.Rest[0]).Op == ssa.Result {
		return
	}
	// v is the annotated call, or the last of its results.
	for _, ref := range p.refs {
		p.Emit(ssa.Inst{Op: ssa.KeepAlive, Args: [3]ssa.Value{ref}})
	}
	p.refs = p.refs[:0]
}

func (p *extraPlacer) place(stackMap ssa.Value) {
	var operands []ssa.Value
	slotsUsed := 0
	for _, x := range slices.Clone(p.Args(stackMap)) {
		_, isConstant := p.Scalar(x)
		if p.TypeOf(x) == ssa.HostRef {
			if !isConstant {
				p.refs = append(p.refs, x)
			}
			continue
		}
		extra := Extra{Value: x}
		if !isConstant && p.Inst(x).Op != ssa.StackSlot {
			extra = p.store(x, slotsUsed)
			slotsUsed++
		}
		operands = append(operands, extra.Value)
		p.extras[stackMap] = append(p.extras[stackMap], extra)
	}
	p.SetArgs(stackMap, operands)
}

// store puts x into the shared slot i, which it adds or enlarges as needed.
func (p *extraPlacer) store(x ssa.Value, i int) Extra {
	if i == len(p.slots) {
		p.slots = append(p.slots, p.Add(ssa.Inst{Op: ssa.StackSlot, Type: ssa.I64}))
	}
	extra := Extra{Value: p.slots[i], Held: p.TypeOf(x)}
	slot := p.Inst(extra.Value)
	slot.Imm = max(slot.Imm, uint64(extra.Held.Size()))
	slot.Aux = ssa.AlignmentAux(uint32(slot.Imm))
	p.Store(extra.Held, ssa.SpaceHeap, extra.Value, 0, x)
	return extra
}
