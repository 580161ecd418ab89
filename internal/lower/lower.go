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
	ir.Builder
	module *Module

	order []*ir.Block
	input []ir.Value
	succs ir.Block // holds the edges of the block being lowered, while it is split
	args  []ir.Value

	// For checked code.
	graph cfg.Graph
	bounds
	unpolled []int // by block: the instructions from the last poll to its end
}

// Function lowers f in place. It leaves aliases.
func (l *Lowerer) Function(m *Module, f *ir.Func) {
	l.Func, l.module, l.order = f, m, l.order[:0]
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
	f.SetBlocks(l.order)
}

func plain(t ir.Type) ir.Type {
	if t == ir.FuncRef {
		return ir.I32
	}
	return t
}

func (l *Lowerer) lowerBlock(b *ir.Block) {
	l.input, b.Insts = append(l.input[:0], b.Insts...), b.Insts[:0]
	l.enter(b)
	for _, v := range l.input {
		inst := l.Inst(v)
		if inst.Op < ir.Load || inst.Op <= ir.Store && l.isPlainAccess(inst) {
			l.keep(v)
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
	if last := l.order[len(l.order)-1]; last != b {
		l.succs.MoveSuccs(last)
	}
}

// lower appends what inst does, and returns its value if it has one.
func (l *Lowerer) lower(v ir.Value, inst ir.Inst) ir.Value {
	switch op := inst.Op; {
	case op <= ir.AtomicNotify:
		return l.access(v, inst)
	case op == ir.GlobalGet, op == ir.GlobalSet:
		return l.global(inst)
	case op >= ir.MemorySize && op <= ir.DataDrop:
		return l.memory(v, inst)
	case op >= ir.TableGet && op <= ir.ElemDrop:
		return l.table(v, inst)
	case op >= ir.RefNull && op <= ir.ExternConvertAny, op == ir.RefRefine:
		return l.reference(inst)
	case op >= ir.StructNew && op <= ir.StructSet, op >= ir.ExnNew && op <= ir.ExnGet:
		return l.structure(v, inst)
	case op >= ir.ArrayNew && op <= ir.ArrayInitElem:
		return l.array(v, inst)
	case op >= ir.FuelClaim && op <= ir.FuelSet:
		return l.fuel(inst)
	case op.Has(ir.IsCall):
		l.call(v, inst)
	case op == ir.Throw:
		l.perform(inst, inst.Args[0])
		l.Trap(trap.Unreachable)
	default:
		l.keep(v)
	}
	return v
}

func (l *Lowerer) keep(v ir.Value) { l.Block.Insts = append(l.Block.Insts, v) }

func (l *Lowerer) enter(b *ir.Block) { l.Block, l.order = b, append(l.order, b) }

// branch ends the current block in the middle of one that is being lowered.
func (l *Lowerer) branch(cond ir.Value, yes, no *ir.Block, hint ir.Hint) {
	if len(l.Block.Succs) > 0 {
		l.Block.MoveSuccs(&l.succs)
	}
	l.Branch(cond, yes, no, hint)
}

// join goes on in b, with a phi of the values that its predecessors bring.
func (l *Lowerer) join(b *ir.Block, values ...ir.Value) ir.Value {
	l.enter(b)
	return l.EmitList(ir.Inst{Op: ir.Phi, Type: l.TypeOf(values[0])}, values...)
}

// perform has Go do what inst says with the given operands.
func (l *Lowerer) perform(inst ir.Inst, operands ...ir.Value) ir.Value {
	l.args = append(append(l.args[:0], l.Const(ir.I64, uint64(inst.Aux)|inst.Imm<<32)), operands...)
	call := l.EmitList(ir.Inst{Op: ir.CallRuntime, Aux: uint32(inst.Op), Shape: inst.Shape}, l.args...)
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
	return l.Emit(ir.Inst{Op: ir.Bound, Type: l.TypeOf(index), Aux: uint32(code), Args: [3]ir.Value{index, limit}})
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
