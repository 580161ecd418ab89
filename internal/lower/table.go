package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
)

func (l *Lowerer) table(v ir.Value, inst ir.Inst) ir.Value {
	switch inst.Op {
	case ir.TableGet:
		return l.Load(inst.Type, ir.SpaceTable, l.tableEntry(inst.Index(), inst.Args[0], trap.TableOutOfBounds), 0)
	case ir.TableSet:
		entry := l.tableEntry(inst.Index(), inst.Args[0], trap.TableOutOfBounds)
		l.Store(l.TypeOf(inst.Args[1]), ir.SpaceTable, entry, 0, inst.Args[1])
		return ir.None
	case ir.TableSize:
		return l.narrow(l.tableLength(inst.Index()), inst.Type)
	}
	return l.perform(inst, l.Args(v)...)
}

func (l *Lowerer) tableField(table uint32, offset uint64) ir.Value {
	return l.Load(ir.I64, ir.SpaceRuntime, l.fixed(ir.I64, l.module.layout.Table(table)), offset)
}

func (l *Lowerer) tableLength(table uint32) ir.Value {
	if t := &l.module.TableTypes[table]; t.HasMax && t.Min == t.Max {
		return l.Const(ir.I64, t.Min)
	}
	return l.tableField(table, layout.TableLength)
}

// tableEntry returns the address of an element, or traps with code.
func (l *Lowerer) tableEntry(table uint32, index ir.Value, code trap.Code) ir.Value {
	index = l.bound(l.wide(index), l.tableLength(table), code)
	return l.element(l.tableField(table, layout.TableElems), index, 2)
}
