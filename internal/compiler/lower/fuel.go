package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// fuel keeps the store's count in the context of the instance that last ran, where
// one instruction reaches it. It counts as volatile, so that a write disturbs nothing
// that is known of other regions.
func (l *Lowerer) fuel(inst ssa.Inst) ssa.Value {
	context := l.Context()
	switch inst.Op {
	case ssa.FuelGet:
		return l.Load(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel)
	case ssa.FuelClaim:
		holder := l.fixed(ssa.I64, layout.FuelHolder)
		fuel := l.Load(ssa.I64, ssa.SpaceVolatile, l.Load(ssa.I64, ssa.SpaceVolatile, holder, 0), 0)
		l.Store(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel, fuel)
		l.Store(ssa.I64, ssa.SpaceVolatile, holder, 0, l.fixed(ssa.I64, layout.FuelAddress))
		return fuel
	}
	l.Store(ssa.I64, ssa.SpaceVolatile, context, layout.Fuel, inst.Args[0])
	l.TrapIf(l.BinaryConst(ssa.LtS, inst.Args[0], 0), trap.OutOfFuel)
	return ssa.None
}
