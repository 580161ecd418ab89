package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// fuel lowers the operations on the store's counter of fuel.
//
// The counter is in the context of the instance that used it last, where one instruction can
// reach it, and the store's holder points there. To claim the counter is to copy it into this
// context and point the holder here. The accesses are volatile, so that a write does not disturb
// what the optimizer knows about other regions.
func (l *Lowerer) fuel(inst ssa.Inst) ssa.Value {
	context := l.Context()
	switch inst.Op {
	case ssa.FuelGet:
		return l.Load(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel)
	case ssa.FuelClaim:
		holder := l.fixed(ssa.I64, layout.FuelHolder)
		counter := l.Load(ssa.I64, ssa.SpaceVolatile, holder, 0)
		fuel := l.Load(ssa.I64, ssa.SpaceVolatile, counter, 0)
		l.Store(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel, fuel)
		l.Store(ssa.I64, ssa.SpaceVolatile, holder, 0, l.fixed(ssa.I64, layout.FuelAddress))
		return fuel
	}
	left := inst.Args[0] // of a FuelSet
	l.Store(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel, left)
	l.TrapIf(l.BinaryConst(ssa.LtS, left, 0), trap.OutOfFuel)
	return ssa.None
}
