package lower

import (
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A Module is what the lowerings of one module's functions share. It is safe for
// concurrent use.
type Module struct {
	*validate.Module
	layout *layout.Context
	// FixedTable lists the function at each index of table 0, if that table never changes.
	// Otherwise it is nil. See calltable.go.
	FixedTable []uint32
	placements []atomic.Pointer[placement] // by type, once needed
}

// NewModule prepares m for lowering. A context that HasChecks asks for checked code.
func NewModule(m *validate.Module, context *layout.Context) *Module {
	return &Module{
		Module:     m,
		layout:     context,
		FixedTable: FixedTable(m),
		placements: make([]atomic.Pointer[placement], len(m.Types)),
	}
}

// A Lowerer lowers one function at a time, reusing its buffers. The zero Lowerer
// is ready for use.
type Lowerer struct {
	ssa.Rewriter
	module *Module
	args   []ssa.Value // scratch for the operands of a call

	// For checked code.
	graph cfg.Graph
	bounds
	unpolled []int // by block: the instructions from the last poll to its end
}

// Function lowers f in place. It takes aliases and any block order. It leaves aliases, and each
// new block after the one that it was split from.
func (l *Lowerer) Function(m *Module, f *ssa.Func) {
	l.Start(f)
	l.module = m
	lowerTypes(f)
	for _, b := range f.Blocks {
		l.lowerBlock(b)
	}
	l.Finish()
	f.Level = ssa.Native
}

func lowerTypes(f *ssa.Func) {
	for i := range f.Insts {
		inst := &f.Insts[i]
		inst.Type = nativeType(inst.Type)
		inst.Shape = nativeType(inst.Shape)
	}
	for _, types := range [...][]ssa.Type{f.Signature.Params, f.Signature.Results} {
		for i, t := range types {
			types[i] = nativeType(t)
		}
	}
}

// nativeType returns the type that holds a t in native code. A function reference is the offset
// of the function's record, which the collector need not know of.
func nativeType(t ssa.Type) ssa.Type {
	if t == ssa.FuncRef {
		return ssa.I32
	}
	return t
}

func (l *Lowerer) lowerBlock(b *ssa.Block) {
	for _, v := range l.Open(b) {
		inst := l.Inst(v)
		if l.needsNoLowering(inst) {
			l.Keep(v)
			continue
		}
		l.Weigh()
		l.Pos = inst.Pos
		args := l.Args(v)
		for i, arg := range args {
			args[i] = l.Resolve(arg)
		}
		lowered := l.lower(v, *inst)
		if lowered != v && lowered != ssa.None {
			l.Replace(v, lowered)
		}
	}
	l.Close()
}

func (l *Lowerer) needsNoLowering(inst *ssa.Inst) bool {
	op := inst.Op
	if op.Computes() || op.Class() == ssa.ClassValue {
		return true
	}
	return op.IsPlainAccess() && l.isNativeAccess(inst)
}

// lower emits the native form of v, of which inst is a copy. It returns the value that replaces
// v, which is v itself if that was kept, and None if there is no result. The functions that it
// hands instructions to do the same.
func (l *Lowerer) lower(v ssa.Value, inst ssa.Inst) ssa.Value {
	if inst.Op.HasAddress() {
		return l.access(v, inst)
	}
	switch inst.Op.Class() {
	case ssa.ClassGlobal:
		return l.global(inst)
	case ssa.ClassMemory:
		return l.memory(v, inst)
	case ssa.ClassTable:
		return l.table(v, inst)
	case ssa.ClassReference:
		return l.reference(inst)
	case ssa.ClassStruct, ssa.ClassException:
		return l.structure(v, inst)
	case ssa.ClassArray:
		return l.array(v, inst)
	case ssa.ClassFuel:
		return l.fuel(inst)
	case ssa.ClassCall:
		l.call(v, inst)
		return v
	}
	switch inst.Op {
	case ssa.Throw:
		// Go unwinds to a handler, so the call does not return here.
		l.perform(inst, inst.Args[0])
		l.Trap(trap.Unreachable)
	case ssa.Report:
		l.perform(inst, l.Args(v)...)
	default:
		l.Keep(v)
	}
	return v
}

func (l *Lowerer) typeOf(t wasm.ValType) ssa.Type {
	return nativeType(ssa.TypeOf(t, l.module.Types))
}
