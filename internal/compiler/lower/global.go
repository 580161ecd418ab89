package lower

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
)

// global lowers global.get and global.set.
func (l *Lowerer) global(inst ssa.Inst) ssa.Value {
	index := inst.Index()
	cell, offset := l.globalCell(index)
	if inst.Op == ssa.GlobalSet {
		value := inst.Args[0]
		l.Store(l.TypeOf(value), ssa.SpaceGlobal, cell, offset, value)
		return ssa.None
	}
	if l.module.GlobalTypes[index].Mutable {
		return l.Load(inst.Type, ssa.SpaceGlobal, cell, offset)
	}
	if bits, ok := l.module.initialScalar(index); ok {
		return l.Const(inst.Type, bits)
	}
	return l.Load(inst.Type, ssa.SpaceFixed, cell, offset)
}

// globalCell returns where a global's value is. The context holds the values of the module's own
// globals, and the addresses of those that it imports.
func (l *Lowerer) globalCell(index uint32) (base ssa.Value, offset uint64) {
	field := l.module.layout.Global(index)
	if index < l.module.Imported[wasm.ExternGlobal] {
		return l.fixed(ssa.I64, field), 0
	}
	return l.Context(), uint64(field)
}

// initialScalar returns the bits of a global's first value, if that is a literal number.
func (m *Module) initialScalar(index uint32) (bits uint64, ok bool) {
	imported := m.Imported[wasm.ExternGlobal]
	if index < imported {
		return 0, false
	}
	in, ok := soleInstruction(m.Globals[index-imported].Init)
	switch in.Op {
	case wasm.OpI32Const, wasm.OpI64Const, wasm.OpF32Const, wasm.OpF64Const:
		return in.Value, ok
	}
	return 0, false
}

// soleInstruction returns the instruction of a constant expression that has just one.
func soleInstruction(expr wasm.Expr) (in wasm.Instr, ok bool) {
	reader := binary.NewReader(expr)
	if err := reader.Next(&in); err != nil {
		return in, false
	}
	var next wasm.Instr
	err := reader.Next(&next)
	return in, err == nil && next.Op == wasm.OpEnd
}
