package interp

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// perform does an instruction whose operands have been gathered in slots, and
// leaves its result there.
func (m *machine) perform(ctx context.Context, in *instr, site *site, slots []uint64) error {
	instance := m.instance
	op := in.op
	switch op {
	case ssa.Return:
		m.leave(slots[:len(site.args)])
	case ssa.Throw:
		return m.throw(uint32(slots[0]))
	case ssa.Trap:
		return trap.Code(site.aux)
	case ssa.TrapIf:
		if slots[0] != 0 {
			return trap.Code(site.aux)
		}
	// The next three come here only for vectors.
	case ssa.Select:
		yes, no := slots[1:][:vectorSlots], slots[1+vectorSlots:][:vectorSlots]
		if slots[0] != 0 {
			copy(slots, yes)
		} else {
			copy(slots, no)
		}
	case ssa.GlobalGet:
		copy(slots, instance.Globals[site.aux].Cell[:])
	case ssa.GlobalSet:
		copy(instance.Globals[site.aux].Cell[:], slots)
	case ssa.MemorySize:
		slots[0] = instance.Memories[site.aux].Pages()
	case ssa.TableSize:
		slots[0] = uint64(len(instance.Tables[site.aux].Elems))
	case ssa.TableGet:
		ref, err := instance.Tables[site.aux].Get(slots[0])
		slots[0] = uint64(ref)
		return err
	case ssa.TableSet:
		return instance.Tables[site.aux].Set(slots[0], uint32(slots[1]))
	case ssa.Report:
		if err := instance.Report(site.aux, ssa.Event(site.imm), slots); err != nil {
			return err
		}
		return m.store.Poll(ctx)
	case ssa.AtomicFence:
		fence.Add(1)
	default:
		switch {
		case store.Performs(op):
			if err := instance.Perform(ctx, op, in.shape, site.aux, site.imm, slots); err != nil {
				return err
			}
			return m.store.Poll(ctx) // These can take long, so waiting for the next poll will not do.
		case op.HasAddress():
			return access(instance.Memories[site.aux].Bytes(), in, site, slots)
		}
		return m.performOnReference(op, site, slots)
	}
	return nil
}
