package store

import (
	"context"
	"errors"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An operation is an instruction in an instance, without its operands.
type operation struct {
	ctx    context.Context
	in     *Instance
	shape  ssa.Type
	first  uint32 // the instruction's Aux
	second uint64 // its Imm
}

// operations are the instructions that every Machine leaves to Go. Arrays and
// values are masks of the operands that are arrays, and that are elements of the
// table or the array type that the instruction names first.
var operations = [ssa.NumOps]struct {
	run            func(operation, []uint64) error
	arrays, values uint8
}{
	ssa.MemoryGrow:      {run: operation.memoryGrow},
	ssa.MemoryFill:      {run: operation.memoryFill},
	ssa.MemoryCopy:      {run: operation.memoryCopy},
	ssa.MemoryInit:      {run: operation.memoryInit},
	ssa.DataDrop:        {run: operation.dataDrop},
	ssa.TableGrow:       {run: operation.tableGrow, values: 0b1},
	ssa.TableFill:       {run: operation.tableFill, values: 0b10},
	ssa.TableCopy:       {run: operation.tableCopy},
	ssa.TableInit:       {run: operation.tableInit},
	ssa.ElemDrop:        {run: operation.elemDrop},
	ssa.AtomicWait:      {run: operation.atomicWait},
	ssa.AtomicNotify:    {run: operation.atomicNotify},
	ssa.ArrayNew:        {run: operation.arrayNew, values: 0b1},
	ssa.ArrayNewDefault: {run: operation.arrayNewDefault},
	ssa.ArrayNewData:    {run: operation.arrayNewData},
	ssa.ArrayNewElem:    {run: operation.arrayNewElem},
	ssa.ArrayFill:       {run: operation.arrayFill, arrays: 0b1, values: 0b100},
	ssa.ArrayCopy:       {run: operation.arrayCopy, arrays: 0b101},
	ssa.ArrayInitData:   {run: operation.arrayInitData, arrays: 0b1},
	ssa.ArrayInitElem:   {run: operation.arrayInitElem, arrays: 0b1},
	ssa.Allocate:        {run: operation.allocate},
}

// Performs reports whether op is one for Perform.
func Performs(op ssa.Op) bool { return operations[op].run != nil }

// Perform runs an instruction whose operands are in slots, in the IR's order, and
// leaves its result in slots[0]. It may collect; the operands survive that
// whether or not Machine.Roots shows them. Its error is a trap.Code or a
// *LimitError, or comes from Poll; see Failure.
func (in *Instance) Perform(ctx context.Context, op ssa.Op, shape ssa.Type, aux uint32, imm uint64, slots []uint64) error {
	in.Store.level.Callee = 0
	if in.Store.Stress {
		in.Store.collectWith(slots, in.tracedOperands(op, aux))
	}
	return operations[op].run(operation{ctx, in, shape, aux, imm}, slots)
}

func (in *Instance) tracedOperands(op ssa.Op, aux uint32) (traced []uint32) {
	mask := operations[op].arrays
	if values := operations[op].values; values != 0 {
		if op == ssa.TableGrow || op == ssa.TableFill {
			if Traced(in.Tables[aux].Elem) {
				mask |= values
			}
		} else if Traced(in.Type(aux).Fields[0].Type) {
			mask |= values
		}
	}
	for slot := range uint32(8) {
		if mask>>slot&1 != 0 {
			traced = append(traced, slot)
		}
	}
	return traced
}

// poll never stops the zero operation, which stands for the host's own work.
func (o operation) poll() error {
	if o.in == nil {
		return nil
	}
	return o.in.Store.Poll(o.ctx)
}

// grown leaves the result of memory.grow or table.grow.
func (o operation) grown(slots []uint64, limits wasm.Limits, old uint64, err error) error {
	_, limited := err.(*LimitError)
	_, panicked := errors.AsType[allocatorPanic](err)
	switch {
	case err == nil:
		slots[0] = old
	case panicked, limited && o.in.Store.Limits.StopAtLimit:
		return err
	case limits.Is64:
		slots[0] = 1<<64 - 1
	default:
		slots[0] = 1<<32 - 1
	}
	return nil
}

func (o operation) memoryGrow(slots []uint64) error {
	m := o.in.Memories[o.first]
	old, err := m.Grow(slots[0])
	return o.grown(slots, m.Type.Limits, old, err)
}

func (o operation) memoryFill(slots []uint64) error {
	target, ok := span(o.in.Memories[o.first].Bytes(), slots[0], slots[2])
	if !ok {
		return trap.MemoryOutOfBounds
	}
	return fillChunks(o, target, byte(slots[1]))
}

func (o operation) memoryCopy(slots []uint64) error {
	return copyRange(o, o.in.Memories[o.first].Bytes(), o.in.Memories[o.second].Bytes(), slots, trap.MemoryOutOfBounds)
}

func (o operation) memoryInit(slots []uint64) error {
	return copyRange(o, o.in.Memories[o.second].Bytes(), o.in.data(o.first), slots, trap.MemoryOutOfBounds)
}

func (o operation) dataDrop([]uint64) error {
	o.in.dropData(o.first)
	return nil
}

func (o operation) tableGrow(slots []uint64) error {
	t := o.in.Tables[o.first]
	old, err := t.grow(o, slots[1], uint32(slots[0]))
	if stop := o.poll(); stop != nil {
		return stop
	}
	return o.grown(slots, t.Limits, old, err)
}

func (o operation) tableFill(slots []uint64) error {
	target, ok := span(o.in.Tables[o.first].Elems, slots[0], slots[2])
	if !ok {
		return trap.TableOutOfBounds
	}
	return fillChunks(o, target, uint32(slots[1]))
}

func (o operation) tableCopy(slots []uint64) error {
	return copyRange(o, o.in.Tables[o.first].Elems, o.in.Tables[o.second].Elems, slots, trap.TableOutOfBounds)
}

func (o operation) tableInit(slots []uint64) error {
	return copyRange(o, o.in.Tables[o.second].Elems, o.in.elems[o.first], slots, trap.TableOutOfBounds)
}

func (o operation) elemDrop([]uint64) error {
	o.in.elems[o.first] = nil
	return nil
}

func (o operation) allocate(slots []uint64) error {
	if err := o.poll(); err != nil {
		return err
	}
	ref, err := o.in.Store.allocate(slots[0], nil, nil)
	slots[0] = uint64(ref)
	return err
}
