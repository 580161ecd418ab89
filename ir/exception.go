package ir

import "github.com/tamarack/tamarack/internal/ssa"

// Catch sends to handler the exceptions of the calls and throws that are appended
// from now on, in whichever block, and returns the handler that they had before.
// With the zero Block they leave the function, as at first. A tail call is never
// caught.
func (b *Builder) Catch(handler Block) (before Block) {
	if before.block = b.handler; handler.block == nil {
		b.handler = nil
	} else if _, ok := b.targets("Catch", handler); ok {
		b.handler = handler.block
		b.exceptionOf(handler.block)
	}
	return before
}

func (b *Builder) exceptionOf(handler *block) Var {
	if handler.exception.builder == nil {
		handler.exception = b.NewVar("exception", Exn)
	}
	return handler.exception
}

// Caught returns the exception that led to the current block, which is a handler.
// It is null if control came in another way.
func (b *Builder) Caught() Value {
	if !b.open("Caught") {
		return Value{}
	}
	return b.Get(b.exceptionOf(b.current))
}

// NewException returns an exception that carries the values of its tag's types.
func (b *Builder) NewException(tag Tag, payload ...Value) Value {
	return b.emitWith("NewException", tag.symbol, ssa.Inst{Op: ssa.ExnNew}, payload...)
}

// HasTag returns an I32 that is 1 if an exception has the tag, and else 0. The
// exception must not be null.
func (b *Builder) HasTag(exception Value, tag Tag) Value {
	return b.emitWith("HasTag", tag.symbol, ssa.Inst{Op: ssa.ExnIs}, exception)
}

// Payload returns value number i of an exception, which must have the tag.
func (b *Builder) Payload(exception Value, tag Tag, i int) Value {
	return b.emitWith("Payload", tag.symbol, ssa.Inst{Op: ssa.ExnGet, Imm: uint64(i)}, exception)
}

// Throw throws an exception, new or caught, which must not be null.
func (b *Builder) Throw(exception Value) {
	if b.handler == nil || exception.Type() != Exn {
		b.end("Throw", ssa.Inst{Op: ssa.Throw}, nil, exception)
	} else if _, ok := b.operands("Throw", exception); ok {
		b.Set(b.handler.exception, exception)
		b.Jump(Block{b.handler})
	}
}

// catchFromCall gives the call just appended its handler, if there is one.
func (b *Builder) catchFromCall() {
	if b.handler == nil {
		return
	}
	thrown, returned := b.newPart(), b.newPart()
	b.code.Block.AddSucc(returned)
	b.code.Block.AddSucc(thrown)
	b.code.End(ssa.Inst{Op: ssa.Invoke})

	b.code.Block, thrown.Cold = thrown, true
	b.vars.Enter(thrown)
	b.vars.Set(b.handler.exception.id, b.code.Emit(ssa.Inst{Op: ssa.Caught, Type: ssa.Exn}))
	b.code.Jump(b.handler.first)

	b.code.Block, b.current.last = returned, returned
	b.vars.Enter(returned)
}
