package ir

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A Builder defines the body of one function, by appending instructions to its current block.
// [Func.Build] returns one.
//
// Blocks may be filled in any order, and a block may be left and entered again later. Each must end
// with exactly one terminator: [Builder.Jump], [Builder.Branch], [Builder.Switch], [Builder.Return],
// [Builder.Trap], [Builder.Throw] or a tail call.
//
// If a method is misused, the module records an error for [Module.Verify] to return. From then on
// the methods do nothing, and return zero Values.
type Builder struct {
	module   *Module
	function Func
	code     ssa.Builder // Its Block is nil after a terminator.
	vars     ssa.Variables
	names    []string // by variable
	params   []Value
	slots    []ssa.Value // the StackSlots, which finish puts in the entry block
	blocks   []*block
	current  *block

	handler  *block    // set by Catch
	stackMap *stackMap // for the next call
	finished bool
}

// A Value is the result of an instruction, or a constant. It never changes.
//
// A result may be used later in its own block, and in the blocks that its block dominates: those
// that can be reached only through it. To carry a value anywhere else, use a [Var].
type Value struct {
	builder *Builder
	id      ssa.Value
}

// Type returns v's type, or 0 for the zero Value.
func (v Value) Type() Type {
	if v.builder == nil {
		return 0
	}
	return Type(v.builder.code.TypeOf(v.id))
}

// Build starts the definition of f. The Builder's current block is the function's entry.
// Call it once for each function that is not imported.
func (f Func) Build() *Builder {
	s := f.core()
	if f.module == nil || s.Func != nil || s.Linkage == ssa.Imported {
		f.fail("it is imported, or has been built before")
		return new(Builder)
	}
	b := &Builder{module: f.module, function: f}
	b.code.Func = f.module.inner.Define(s)
	b.vars.Reset(b.code.Func)
	entry := b.adopt(b.code.Entry(), "entry")
	b.Enter(entry)
	b.code.Block = b.code.Entry() // After a misuse, Enter does nothing.
	for i, t := range s.Signature.Params {
		param := b.code.Emit(ssa.Inst{Op: ssa.Param, Type: t, Imm: uint64(i)})
		b.params = append(b.params, Value{b, param})
	}
	f.module.builders = append(f.module.builders, b)
	return b
}

// emit appends inst with the given operands. If inst has no type, it gets the one that its
// operation usually gives. The types of the operands are left for Verify to check.
func (b *Builder) emit(method string, inst ssa.Inst, values ...Value) Value {
	args, ok := b.operands(method, values...)
	if !ok {
		return Value{}
	}
	rule, exists := typing.In(b.code.Func, &inst)
	if !exists {
		b.fail(method, "%s", typing.Fault(b.code.Func, &inst))
		return Value{}
	}
	arity := int(inst.Op.Info().Arity)
	if arity != ssa.List && arity != len(args) {
		b.fail(method, "%v takes %d operands, not %d", inst.Op, arity, len(args))
		return Value{}
	}
	usual, _ := rule.Usual(&inst)
	hasNoResult := usual == ssa.Void && rule.Result.Has(ssa.Void)
	if inst.Type == ssa.Void || hasNoResult {
		inst.Type = usual
	}
	v := b.code.EmitList(inst, args...)
	if inst.Op.Has(ssa.Terminator) {
		b.code.Block, b.current.last = nil, nil
	}
	if inst.Type == ssa.Void && !inst.Op.Has(ssa.IsCall) {
		return Value{}
	}
	return Value{b, v}
}

// emitWithSymbol is emit for an operation that names a symbol.
func (b *Builder) emitWithSymbol(method string, s symbol, inst ssa.Inst, values ...Value) Value {
	if fault := s.faultIn(b.module); b.ok(method) && fault != "" {
		b.fail(method, "%s", fault)
	}
	inst.Aux = ssa.IndexAux(s.index)
	return b.emit(method, inst, values...)
}

// Param returns the function's parameter number i, counting from 0.
func (b *Builder) Param(i int) Value {
	if i >= 0 && i < len(b.params) {
		return b.params[i]
	}
	if b.ok("Param") {
		b.fail("Param", "the function has no parameter %d", i)
	}
	return Value{}
}

// Const returns c as a Value, which may be used anywhere in the function.
func (b *Builder) Const(c Const) Value {
	if c.fault == "" && !typing.Portable.Has(c.t) {
		c.fault = fmt.Sprintf("a value cannot have the type %v", c.t)
	}
	switch {
	case !b.ok("Const"):
	case c.fault != "":
		b.fail("Const", "%s", c.fault)
	case c.t == ssa.V128:
		return Value{b, b.code.VectorConst(c.bits)}
	default:
		return Value{b, b.code.Const(c.t, c.bits[0])}
	}
	return Value{}
}

// Int is short for b.Const(Int(t, value)).
func (b *Builder) Int(t Type, value int64) Value { return b.Const(Int(t, value)) }
