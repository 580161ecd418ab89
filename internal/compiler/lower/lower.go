// Package lower rewrites wasm-level IR for native code. What named a module's
// memories, tables, globals and types becomes accesses to the structures that
// package layout describes, and what is rare becomes a call to Go.
//
// Afterwards function references are I32, the only linear memory that an access
// names is memory 0, and every offset fits 31 bits.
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
	// FixedTable lists the function at each index of table 0, if that never
	// changes and indirect calls therefore go through call tables. Else it is nil.
	FixedTable []uint32
	placements []atomic.Pointer[placement] // by type, once needed
}

// NewModule prepares m for lowering. A context that HasChecks asks for checked code.
func NewModule(m *validate.Module, context *layout.Context) *Module {
	return &Module{Module: m, layout: context, FixedTable: fixedTable(m), placements: make([]atomic.Pointer[placement], len(m.Types))}
}

// A Lowerer lowers one function at a time, reusing its buffers. The zero Lowerer
// is ready for use.
type Lowerer struct {
	ssa.Rewriter
	module *Module
	args   []ssa.Value

	// For checked code.
	graph cfg.Graph
	bounds
	unpolled []int // by block: the instructions from the last poll to its end
}

// Function lowers f in place. It leaves aliases.
func (l *Lowerer) Function(m *Module, f *ssa.Func) {
	l.Start(f)
	l.module = m
	for i := range f.Insts {
		inst := &f.Insts[i]
		inst.Type, inst.Shape = plain(inst.Type), plain(inst.Shape)
	}
	for _, types := range [...][]ssa.Type{f.Signature.Params, f.Signature.Results} {
		for i, t := range types {
			types[i] = plain(t)
		}
	}
	for _, b := range f.Blocks {
		l.lowerBlock(b)
	}
	l.Finish()
	f.Level = ssa.Native
}

func plain(t ssa.Type) ssa.Type {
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
		if same := l.lower(v, *inst); same != v && same != ssa.None {
			l.Replace(v, same)
		}
	}
	l.Close()
}

func (l *Lowerer) needsNoLowering(inst *ssa.Inst) bool {
	op := inst.Op
	return op.Computes() || op.Class() == ssa.ClassValue || op.IsPlainAccess() && l.isPlainAccess(inst)
}

// lower appends what inst does, and returns its value if it has one.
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
	if inst.Op == ssa.Throw {
		l.perform(inst, inst.Args[0])
		l.Trap(trap.Unreachable)
	} else {
		l.Keep(v)
	}
	return v
}

// join goes on in b, with a phi of the values that its predecessors bring.
func (l *Lowerer) join(b *ssa.Block, values ...ssa.Value) ssa.Value {
	l.Continue(b)
	return l.EmitList(ssa.Inst{Op: ssa.Phi, Type: l.TypeOf(values[0])}, values...)
}

// perform has Go do what inst says with the given operands.
func (l *Lowerer) perform(inst ssa.Inst, operands ...ssa.Value) ssa.Value {
	l.args = append(append(l.args[:0], l.Const(ssa.I64, uint64(inst.Aux.Bits())|inst.Imm<<32)), operands...)
	call := l.EmitList(ssa.Inst{Op: ssa.CallRuntime, Aux: ssa.OpAux(inst.Op), Shape: inst.Shape}, l.args...)
	if inst.Type == ssa.Void {
		return ssa.None
	}
	return l.Result(call, 0, inst.Type)
}

// fixed loads a field of the context that never changes.
func (l *Lowerer) fixed(t ssa.Type, offset uint32) ssa.Value {
	return l.Load(t, ssa.SpaceFixed, l.Context(), uint64(offset))
}

// storeAddress loads one of the store's addresses, which a call may change.
func (l *Lowerer) storeAddress(offset uint64) ssa.Value {
	return l.Load(ssa.I64, ssa.SpaceRuntime, l.Context(), offset)
}

// wide returns an unsigned integer as an I64.
func (l *Lowerer) wide(x ssa.Value) ssa.Value {
	if bits, ok := l.Scalar(x); ok {
		return l.Const(ssa.I64, bits)
	}
	if l.TypeOf(x) == ssa.I64 {
		return x
	}
	return l.Unary(ssa.ExtendI32U, ssa.I64, x)
}

// narrow returns an I64 as the integer type t.
func (l *Lowerer) narrow(x ssa.Value, t ssa.Type) ssa.Value {
	if t == ssa.I64 {
		return x
	}
	return l.Unary(ssa.WrapI64, t, x)
}

// element returns the address of element index, of 1<<shift bytes, from base on.
func (l *Lowerer) element(base, index ssa.Value, shift uint64) ssa.Value {
	return l.Binary(ssa.Add, base, l.BinaryConst(ssa.Shl, l.wide(index), shift))
}

// bound returns index, after a trap unless it is below limit.
func (l *Lowerer) bound(index, limit ssa.Value, code trap.Code) ssa.Value {
	return l.Emit(ssa.Inst{Op: ssa.Bound, Type: l.TypeOf(index), Aux: ssa.TrapAux(code), Args: [3]ssa.Value{index, limit}})
}

// checkRange traps unless count items from start on lie within the I64 length.
func (l *Lowerer) checkRange(start, count, length ssa.Value, code trap.Code) {
	end := l.Binary(ssa.Add, l.wide(start), l.wide(count))
	if l.TypeOf(start) == ssa.I64 || l.TypeOf(count) == ssa.I64 {
		l.TrapIf(l.Binary(ssa.LtU, end, l.wide(count)), code)
	}
	l.TrapIf(l.Binary(ssa.GtU, end, length), code)
}

func (l *Lowerer) typeOf(t wasm.ValType) ssa.Type { return plain(ssa.TypeOf(t, l.module.Types)) }
