package ir

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Builder defines one function, by appending instructions to its current block.
// Blocks may be filled in any order, and left and entered again. Each must end with
// one terminator: Jump, Branch, Switch, Return, Trap, Throw or a tail call.
//
// After a misuse its methods do nothing, and return zero Values.
type Builder struct {
	module  *Module
	defines Func
	code    ssa.Builder
	vars    ssa.Variables
	names   []string // of the variables
	params  []Value
	slots   []ssa.Value
	blocks  []*block
	current *block

	handler    *block
	annotation *annotation // for the next call
	finished   bool
}

// A Value is the result of an instruction, or a constant. It may be used in the
// blocks that can be reached only through its own; use a [Var] for the rest.
type Value struct {
	builder *Builder
	id      ssa.Value
}

// Type returns v's type.
func (v Value) Type() Type {
	if v.builder == nil {
		return 0
	}
	return Type(v.builder.code.TypeOf(v.id))
}

// Build starts the definition of f, in its entry block.
func (f Func) Build() *Builder {
	s := f.core()
	if f.module == nil || s.Func != nil || s.Linkage == ssa.Imported {
		f.fail("it is imported, or has been built before")
		return new(Builder)
	}
	b := &Builder{module: f.module, defines: f}
	b.code.Func = f.module.inner.Define(s)
	b.vars.Reset(b.code.Func)
	b.Enter(b.adopt(b.code.Entry(), "entry"))
	b.code.Block = b.code.Entry()
	for i, t := range s.Signature.Params {
		b.params = append(b.params, Value{b, b.code.Emit(ssa.Inst{Op: ssa.Param, Type: t, Imm: uint64(i)})})
	}
	f.module.builders = append(f.module.builders, b)
	return b
}

// ok reports whether building goes on.
func (b *Builder) ok(method string) bool {
	if b.module == nil {
		return false
	}
	if b.finished {
		b.fail(method, "the function was finished when its module was verified, printed or compiled")
	}
	return b.module.misuse == nil
}

// open reports whether an instruction can be appended.
func (b *Builder) open(method string) bool {
	if b.ok(method) && b.code.Block == nil {
		b.fail(method, "the block already has its terminator")
	}
	return b.ok(method)
}

func (b *Builder) fail(method, format string, args ...any) {
	if b.module.misuse == nil {
		fault := verify.InBlock(b.code.Func, b.current.first, format, args...)
		fault.Instruction = method
		b.module.fail(fault)
	}
}

// operands reports whether the values are this function's, and can be appended to.
func (b *Builder) operands(method string, values ...Value) ([]ssa.Value, bool) {
	ids := make([]ssa.Value, len(values))
	for i, v := range values {
		if ids[i] = v.id; v.builder != b && b.ok(method) {
			b.fail(method, "operand %d is not a value of this function", i)
		}
	}
	return ids, b.open(method)
}

// emit appends inst, with the type that its operation gives unless it has one.
func (b *Builder) emit(method string, inst ssa.Inst, values ...Value) Value {
	args, ok := b.operands(method, values...)
	if !ok {
		return Value{}
	}
	rule, exists := typing.In(b.code.Func, &inst)
	if arity := int(inst.Op.Info().Arity); !exists {
		b.fail(method, "%s", typing.Fault(b.code.Func, &inst))
		return Value{}
	} else if arity != ssa.List && arity != len(args) {
		b.fail(method, "%v takes %d operands, not %d", inst.Op, arity, len(args))
		return Value{}
	}
	if usual, _ := rule.Usual(&inst); inst.Type == ssa.Void || usual == ssa.Void && rule.Result.Has(ssa.Void) {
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

// emitWith is emit for an operation that names a symbol.
func (b *Builder) emitWith(method string, s symbol, inst ssa.Inst, values ...Value) Value {
	if fault := s.faultIn(b.module); b.ok(method) && fault != "" {
		b.fail(method, "%s", fault)
	}
	inst.Aux = ssa.IndexAux(s.index)
	return b.emit(method, inst, values...)
}

// Param returns parameter number i.
func (b *Builder) Param(i int) Value {
	if i >= 0 && i < len(b.params) {
		return b.params[i]
	}
	if b.ok("Param") {
		b.fail("Param", "the function has no parameter %d", i)
	}
	return Value{}
}

// Const returns a constant, which may be used anywhere in the function.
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
