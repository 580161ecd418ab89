package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
)

// fuel reads or writes the store's counter. Both the counter and its address count
// as volatile: the one so that a write disturbs nothing that is known of other
// regions, the other so that it takes no register between writes.
func (l *Lowerer) fuel(inst ir.Inst) ir.Value {
	counter := l.Load(ir.I64, ir.SpaceVolatile, l.Context(), layout.FuelCounter)
	if inst.Op == ir.FuelGet {
		return l.Load(ir.I64, ir.SpaceVolatile, counter, 0)
	}
	l.Store(ir.I64, ir.SpaceVolatile, counter, 0, inst.Args[0])
	l.TrapIf(l.BinaryConst(ir.LtS, inst.Args[0], 0), trap.OutOfFuel)
	return ir.None
}
