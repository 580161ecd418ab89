package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (l *Lowerer) table(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.TableGet:
		return l.Load(inst.Type, ssa.SpaceTable, l.tableEntry(inst.Index(), inst.Args[0], trap.TableOutOfBounds), 0)
	case ssa.TableSet:
		entry := l.tableEntry(inst.Index(), inst.Args[0], trap.TableOutOfBounds)
		l.Store(l.TypeOf(inst.Args[1]), ssa.SpaceTable, entry, 0, inst.Args[1])
		return ssa.None
	case ssa.TableSize:
		return l.narrow(l.tableLength(inst.Index()), inst.Type)
	}
	return l.perform(inst, l.Args(v)...)
}

func (l *Lowerer) tableField(table uint32, offset uint64) ssa.Value {
	return l.Load(ssa.I64, ssa.SpaceRuntime, l.fixed(ssa.I64, l.module.layout.Table(table)), offset)
}

func (l *Lowerer) tableLength(table uint32) ssa.Value {
	if t := &l.module.TableTypes[table]; t.HasMax && t.Min == t.Max {
		return l.Const(ssa.I64, t.Min)
	}
	return l.tableField(table, layout.TableLength)
}

// tableEntry returns the address of an element, or traps with code.
func (l *Lowerer) tableEntry(table uint32, index ssa.Value, code trap.Code) ssa.Value {
	index = l.bound(l.wide(index), l.tableLength(table), code)
	return l.element(l.tableField(table, layout.TableElems), index, 2)
}
