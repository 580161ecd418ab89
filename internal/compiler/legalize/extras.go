package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// An Extra is one of the extra values of an annotated call, once it has a place.
type Extra struct {
	// Value is a constant, a stack slot of the author's, or one that holds it.
	Value ssa.Value
	// Held is the type of what the slot holds for the call, or else Void.
	Held ssa.Type
}

// PlaceExtras readies each StackMap for the back end: its references are kept alive
// across the call, and the other values that are no scalar constants or slots are
// stored in slots. It returns those, by StackMap. It follows the optimizer.
func PlaceExtras(f *ssa.Func) map[ssa.Value][]Extra {
	extras := map[ssa.Value][]Extra{}
	var slots, refs []ssa.Value // all calls share the slots
	r := new(rewriter)
	r.Run(f, func(v ssa.Value, inst ssa.Inst) {
		if inst.Op == ssa.StackMap {
			var operands []ssa.Value
			used := 0
			for _, x := range slices.Clone(r.Args(v)) {
				extra := Extra{Value: x}
				if _, constant := r.Scalar(x); r.TypeOf(x) == ssa.HostRef {
					if !constant {
						refs = append(refs, x)
					}
					continue
				} else if !constant && r.Inst(x).Op != ssa.StackSlot {
					if used == len(slots) {
						slots = append(slots, r.Add(ssa.Inst{Op: ssa.StackSlot, Type: ssa.I64}))
					}
					extra, used = Extra{slots[used], r.TypeOf(x)}, used+1
					slot := r.Inst(extra.Value)
					slot.Imm = max(slot.Imm, uint64(extra.Held.Size()))
					slot.Aux = ssa.AlignmentAux(uint32(slot.Imm))
					r.Store(extra.Held, ssa.SpaceHeap, extra.Value, 0, x)
				}
				operands, extras[v] = append(operands, extra.Value), append(extras[v], extra)
			}
			r.SetArgs(v, operands)
		}
		if r.Keep(v); len(refs) > 0 && inst.Op != ssa.StackMap && r.Inst(r.Rest[0]).Op != ssa.Result {
			for _, ref := range refs {
				r.Emit(ssa.Inst{Op: ssa.KeepAlive, Args: [3]ssa.Value{ref}})
			}
			refs = refs[:0]
		}
	})
	f.Entry().Insts = slices.Insert(f.Entry().Insts, afterParams(f), slots...)
	return extras
}
