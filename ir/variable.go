package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A Var is a mutable variable. It has no address, and starts as zero.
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

func (b *Builder) owns(method string, x Var) bool {
	if b.open(method) && x.builder != b {
		b.fail(method, "the variable is not one of this function")
	}
	return b.ok(method)
}

// Get returns the value that x has here.
func (b *Builder) Get(x Var) Value {
	if !b.owns("Get", x) {
		return Value{}
	}
	return b.named(x, b.vars.Get(x.id))
}

// Set gives x a value.
func (b *Builder) Set(x Var, v Value) {
	if _, ok := b.operands("Set", v); !ok || !b.owns("Set", x) {
		return
	}
	if want := Type(b.vars.Type(x.id)); v.Type() != want {
		b.fail("Set", "the variable %q is %v, not %v", b.names[x.id], want, v.Type())
		return
	}
	b.vars.Set(x.id, b.named(x, v.id).id)
}

func (b *Builder) named(x Var, v ssa.Value) Value {
	if names := b.code.Source.Names; names[v] == "" {
		names[v] = b.names[x.id]
	}
	return Value{b, v}
}
