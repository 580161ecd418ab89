package target

import (
	"slices"

	"github.com/tamarack/tamarack/internal/ir"
)

// An Extra is one of the extra values of an annotated call, once it has a place.
type Extra struct {
	// Value is a constant, a stack slot of the author's, or one that holds it.
	Value ir.Value
	// Held is the type of what the slot holds for the call, or else Void.
	Held ir.Type
}

// PlaceExtras readies each StackMap for the back end: its references are kept alive
// across the call, and the other values that are no scalar constants or slots are
// stored in slots. It returns those, by StackMap. It follows the optimizer.
func PlaceExtras(f *ir.Func) map[ir.Value][]Extra {
	extras := map[ir.Value][]Extra{}
	var slots, refs []ir.Value // all calls share the slots
	r := new(rewriter)
	r.Run(f, func(v ir.Value, inst ir.Inst) {
		if inst.Op == ir.StackMap {
			var operands []ir.Value
			used := 0
			for _, x := range slices.Clone(r.Args(v)) {
				extra := Extra{Value: x}
				if _, constant := r.Scalar(x); r.TypeOf(x) == ir.HostRef {
					if !constant {
						refs = append(refs, x)
					}
					continue
				} else if !constant && r.Inst(x).Op != ir.StackSlot {
					if used == len(slots) {
						slots = append(slots, r.Add(ir.Inst{Op: ir.StackSlot, Type: ir.I64}))
					}
					extra, used = Extra{slots[used], r.TypeOf(x)}, used+1
					slot := r.Inst(extra.Value)
					slot.Imm = max(slot.Imm, uint64(extra.Held.Size()))
					slot.Aux = ir.AlignmentAux(uint32(slot.Imm))
					r.Store(extra.Held, ir.SpaceHeap, extra.Value, 0, x)
				}
				operands, extras[v] = append(operands, extra.Value), append(extras[v], extra)
			}
			r.SetArgs(v, operands)
		}
		if r.Keep(v); len(refs) > 0 && inst.Op != ir.StackMap && r.Inst(r.Rest[0]).Op != ir.Result {
			for _, ref := range refs {
				r.Emit(ir.Inst{Op: ir.KeepAlive, Args: [3]ir.Value{ref}})
			}
			refs = refs[:0]
		}
	})
	f.Entry().Insts = slices.Insert(f.Entry().Insts, afterParams(f), slots...)
	return extras
}
