package lower

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
)

func (l *Lowerer) global(inst ssa.Inst) ssa.Value {
	m := l.module
	cell, offset, space := l.Context(), m.layout.Global(inst.Index()), ssa.SpaceGlobal
	imported := m.Imported[wasm.ExternGlobal]
	if inst.Index() < imported {
		cell, offset = l.fixed(ssa.I64, offset), 0
	}
	if inst.Op == ssa.GlobalSet {
		l.Store(l.TypeOf(inst.Args[0]), space, cell, uint64(offset), inst.Args[0])
		return ssa.None
	}
	if !m.GlobalTypes[inst.Index()].Mutable {
		if space = ssa.SpaceFixed; inst.Index() >= imported {
			if in, ok := only(m.Globals[inst.Index()-imported].Init); ok && in.Op >= wasm.OpI32Const && in.Op <= wasm.OpF64Const {
				return l.Const(inst.Type, in.Value)
			}
		}
	}
	return l.Load(inst.Type, space, cell, uint64(offset))
}

// only returns the instruction of a constant expression that has just one.
func only(expr wasm.Expr) (in wasm.Instr, ok bool) {
	var end wasm.Instr
	reader := binary.NewReader(expr)
	ok = reader.Next(&in) == nil && reader.Next(&end) == nil && end.Op == wasm.OpEnd
	return in, ok
}
