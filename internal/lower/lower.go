// Package lower rewrites wasm-level IR for native code. What named a module's
// memories, tables, globals and types becomes accesses to the structures that
// package layout describes, and what is rare becomes a call to Go.
//
// Afterwards function references are I32, the only linear memory that an access
// names is memory 0, and every offset fits 31 bits.
package lower

import (
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/cfg"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/validate"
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
	ir.Rewriter
	module *Module
	args   []ir.Value

	// For checked code.
	graph cfg.Graph
	bounds
	unpolled []int // by block: the instructions from the last poll to its end
}

// Function lowers f in place. It leaves aliases.
func (l *Lowerer) Function(m *Module, f *ir.Func) {
	l.Start(f)
	l.module = m
	for i := range f.Insts {
		inst := &f.Insts[i]
		inst.Type, inst.Shape = plain(inst.Type), plain(inst.Shape)
	}
	for _, types := range [...][]ir.Type{f.Signature.Params, f.Signature.Results} {
		for i, t := range types {
			types[i] = plain(t)
		}
	}
	for _, b := range f.Blocks {
		l.lowerBlock(b)
	}
	l.Finish()
	f.Level = ir.Native
}

func plain(t ir.Type) ir.Type {
	if t == ir.FuncRef {
		return ir.I32
	}
	return t
}

func (l *Lowerer) lowerBlock(b *ir.Block) {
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
		if same := l.lower(v, *inst); same != v && same != ir.None {
			l.Replace(v, same)
		}
	}
	l.Close()
}

func (l *Lowerer) needsNoLowering(inst *ir.Inst) bool {
	op := inst.Op
	return op.Computes() || op.Class() == ir.ClassValue || op.IsPlainAccess() && l.isPlainAccess(inst)
}

// lower appends what inst does, and returns its value if it has one.
func (l *Lowerer) lower(v ir.Value, inst ir.Inst) ir.Value {
	if inst.Op.HasAddress() {
		return l.access(v, inst)
	}
	switch inst.Op.Class() {
	case ir.ClassGlobal:
		return l.global(inst)
	case ir.ClassMemory:
		return l.memory(v, inst)
	case ir.ClassTable:
		return l.table(v, inst)
	case ir.ClassReference:
		return l.reference(inst)
	case ir.ClassStruct, ir.ClassException:
		return l.structure(v, inst)
	case ir.ClassArray:
		return l.array(v, inst)
	case ir.ClassFuel:
		return l.fuel(inst)
	case ir.ClassCall:
		l.call(v, inst)
		return v
	}
	if inst.Op == ir.Throw {
		l.perform(inst, inst.Args[0])
		l.Trap(trap.Unreachable)
	} else {
		l.Keep(v)
	}
	return v
}

// join goes on in b, with a phi of the values that its predecessors bring.
func (l *Lowerer) join(b *ir.Block, values ...ir.Value) ir.Value {
	l.Continue(b)
	return l.EmitList(ir.Inst{Op: ir.Phi, Type: l.TypeOf(values[0])}, values...)
}

// perform has Go do what inst says with the given operands.
func (l *Lowerer) perform(inst ir.Inst, operands ...ir.Value) ir.Value {
	l.args = append(append(l.args[:0], l.Const(ir.I64, uint64(inst.Aux.Bits())|inst.Imm<<32)), operands...)
	call := l.EmitList(ir.Inst{Op: ir.CallRuntime, Aux: ir.OpAux(inst.Op), Shape: inst.Shape}, l.args...)
	if inst.Type == ir.Void {
		return ir.None
	}
	return l.Result(call, 0, inst.Type)
}

// fixed loads a field of the context that never changes.
func (l *Lowerer) fixed(t ir.Type, offset uint32) ir.Value {
	return l.Load(t, ir.SpaceFixed, l.Context(), uint64(offset))
}

// storeAddress loads one of the store's addresses, which a call may change.
func (l *Lowerer) storeAddress(offset uint64) ir.Value {
	return l.Load(ir.I64, ir.SpaceRuntime, l.Context(), offset)
}

// wide returns an unsigned integer as an I64.
func (l *Lowerer) wide(x ir.Value) ir.Value {
	if bits, ok := l.Scalar(x); ok {
		return l.Const(ir.I64, bits)
	}
	if l.TypeOf(x) == ir.I64 {
		return x
	}
	return l.Unary(ir.ExtendI32U, ir.I64, x)
}

// narrow returns an I64 as the integer type t.
func (l *Lowerer) narrow(x ir.Value, t ir.Type) ir.Value {
	if t == ir.I64 {
		return x
	}
	return l.Unary(ir.WrapI64, t, x)
}

// element returns the address of element index, of 1<<shift bytes, from base on.
func (l *Lowerer) element(base, index ir.Value, shift uint64) ir.Value {
	return l.Binary(ir.Add, base, l.BinaryConst(ir.Shl, l.wide(index), shift))
}

// bound returns index, after a trap unless it is below limit.
func (l *Lowerer) bound(index, limit ir.Value, code trap.Code) ir.Value {
	return l.Emit(ir.Inst{Op: ir.Bound, Type: l.TypeOf(index), Aux: ir.TrapAux(code), Args: [3]ir.Value{index, limit}})
}

// checkRange traps unless count items from start on lie within the I64 length.
func (l *Lowerer) checkRange(start, count, length ir.Value, code trap.Code) {
	end := l.Binary(ir.Add, l.wide(start), l.wide(count))
	if l.TypeOf(start) == ir.I64 || l.TypeOf(count) == ir.I64 {
		l.TrapIf(l.Binary(ir.LtU, end, l.wide(count)), code)
	}
	l.TrapIf(l.Binary(ir.GtU, end, length), code)
}

func (l *Lowerer) typeOf(t wasm.ValType) ir.Type { return plain(ir.TypeOf(t, l.module.Types)) }
