package lower

import (
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// entryShift is the logarithm of the size of an entry, in a table or a call table.
const entryShift = 2

// table lowers the table instructions. Those that grow a table or work on a range are left to Go.
func (l *Lowerer) table(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.TableGet:
		entry := l.tableEntry(inst.Index(), inst.Args[0], trap.TableOutOfBounds)
		return l.Load(inst.Type, ssa.SpaceTable, entry, 0)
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
	header := l.fixed(ssa.I64, l.module.layout.Table(table))
	return l.Load(ssa.I64, ssa.SpaceRuntime, header, offset)
}

func (l *Lowerer) tableLength(table uint32) ssa.Value {
	if t := &l.module.TableTypes[table]; t.HasMax && t.Min == t.Max {
		return l.Const(ssa.I64, t.Min)
	}
	return l.tableField(table, layout.TableLength)
}

// tableEntry returns the address of an element, or traps with code.
func (l *Lowerer) tableEntry(table uint32, index ssa.Value, code trap.Code) ssa.Value {
	index = l.wide(index)
	index = l.bound(index, l.tableLength(table), code)
	return l.element(l.tableField(table, layout.TableElems), index, entryShift)
}
