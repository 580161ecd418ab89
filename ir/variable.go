package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A Var is a mutable local variable of one function. It starts as zero, and may be read and assigned in
// any block. It has no address; for a variable that needs one, use [Builder.StackSlot].
type Var struct {
	builder *Builder
	id      ssa.Variable
}

// NewVar declares a variable. Its name appears in the text form and in errors.
func (b *Builder) NewVar(name string, t Type) Var {
	if b.ok("NewVar") && !typing.Portable.Has(t.core()) {
		b.fail("NewVar", "a variable cannot have the type %v", t)
	}
	if !b.ok("NewVar") {
		return Var{}
	}
	b.names = append(b.names, name)
	return Var{b, b.vars.Declare(t.core())}
}

// Get returns the value that x has at this point of the current block.
func (b *Builder) Get(x Var) Value {
	if !b.owns("Get", x) {
		return Value{}
	}
	v := b.vars.Get(x.id)
	b.nameAfter(x, v)
	return Value{b, v}
}

// Set assigns v to x. Their types must be the same.
func (b *Builder) Set(x Var, v Value) {
	if _, ok := b.operands("Set", v); !ok || !b.owns("Set", x) {
		return
	}
	if want := Type(b.vars.Type(x.id)); v.Type() != want {
		b.fail("Set", "the variable %q is %v, not %v", b.names[x.id], want, v.Type())
		return
	}
	b.nameAfter(x, v.id)
	b.vars.Set(x.id, v.id)
}

// nameAfter gives v the name of x in the text form, unless it has a name.
func (b *Builder) nameAfter(x Var, v ssa.Value) {
	if names := b.code.Source.Names; names[v] == "" {
		names[v] = b.names[x.id]
	}
}
