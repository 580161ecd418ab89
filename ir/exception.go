package ir

import "github.com/tamarack/tamarack/internal/ssa"

// Catch sets the exception handler for the calls and throws that are appended from now on, in any
// block. If one of them throws, control goes to handler, where [Builder.Caught] gives the exception.
// With the zero Block, exceptions leave the function, as they do at first. Tail calls are never caught.
//
// It returns the previous handler, so that the caller can restore it at the end of a try statement.
func (b *Builder) Catch(handler Block) (before Block) {
	before = Block{b.handler}
	if handler.block == nil {
		b.handler = nil
	} else if _, ok := b.targets("Catch", handler); ok {
		b.handler = handler.block
		b.exceptionOf(handler.block)
	}
	return before
}

// exceptionOf returns the variable in which a handler receives its exception, and declares it on first use.
func (b *Builder) exceptionOf(handler *block) Var {
	if handler.exception.builder == nil {
		handler.exception = b.NewVar("exception", Exn)
	}
	return handler.exception
}

// Caught returns the exception that led to the current block, which is a handler.
// It is null if control came in another way.
func (b *Builder) Caught() Value {
	if !b.canAppend("Caught") {
		return Value{}
	}
	return b.Get(b.exceptionOf(b.current))
}

// NewException returns a new exception, without throwing it. The payload must have the types that the
// tag was declared with.
func (b *Builder) NewException(tag Tag, payload ...Value) Value {
	return b.emitWithSymbol("NewException", tag.symbol, ssa.Inst{Op: ssa.ExnNew}, payload...)
}

// HasTag returns an I32 that is 1 if an exception has the tag, and else 0. The
// exception must not be null.
func (b *Builder) HasTag(exception Value, tag Tag) Value {
	return b.emitWithSymbol("HasTag", tag.symbol, ssa.Inst{Op: ssa.ExnIs}, exception)
}

// Payload returns value number i of an exception's payload. The exception must have the given tag;
// see [Builder.HasTag].
func (b *Builder) Payload(exception Value, tag Tag, i int) Value {
	return b.emitWithSymbol("Payload", tag.symbol, ssa.Inst{Op: ssa.ExnGet, Imm: uint64(i)}, exception)
}

// Throw ends the current block by throwing an exception, which may be new or caught, but not null.
func (b *Builder) Throw(exception Value) {
	if b.handler == nil || exception.Type() != Exn {
		b.terminate("Throw", ssa.Inst{Op: ssa.Throw}, nil, exception)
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
	thrown := b.newPart()
	returned := b.newPart()
	b.code.Block.AddSucc(returned)
	b.code.Block.AddSucc(thrown)
	b.code.End(ssa.Inst{Op: ssa.Invoke})

	thrown.Cold = true
	b.enterPart(thrown)
	caught := b.code.Emit(ssa.Inst{Op: ssa.Caught, Type: ssa.Exn})
	b.vars.Set(b.handler.exception.id, caught)
	b.code.Jump(b.handler.first)

	b.current.last = returned
	b.enterPart(returned)
}
