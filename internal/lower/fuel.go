package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
)

// fuel keeps the store's count in the context of the instance that last ran, where
// one instruction reaches it. It counts as volatile, so that a write disturbs nothing
// that is known of other regions.
func (l *Lowerer) fuel(inst ir.Inst) ir.Value {
	context := l.Context()
	switch inst.Op {
	case ir.FuelGet:
		return l.Load(ir.I64, ir.SpaceVolatile, context, layout.Fuel)
	case ir.FuelClaim:
		holder := l.fixed(ir.I64, layout.FuelHolder)
		fuel := l.Load(ir.I64, ir.SpaceVolatile, l.Load(ir.I64, ir.SpaceVolatile, holder, 0), 0)
		l.Store(ir.I64, ir.SpaceVolatile, context, layout.Fuel, fuel)
		l.Store(ir.I64, ir.SpaceVolatile, holder, 0, l.fixed(ir.I64, layout.FuelAddress))
		return fuel
	}
	l.Store(ir.I64, ir.SpaceVolatile, context, layout.Fuel, inst.Args[0])
	l.TrapIf(l.BinaryConst(ir.LtS, inst.Args[0], 0), trap.OutOfFuel)
	return ir.None
}
