package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// The methods of a Builder return no errors. Instead the module records the first misuse, such as
// an operand of another function, and after that all its builders do nothing.
//
// The checks here record what they find, and report whether building goes on. Their argument
// method is the name of the public method that was called, for the error.

// ok checks that the function may still be changed. The zero Builder, which Func.Build returns
// after a misuse, fails every check.
func (b *Builder) ok(method string) bool {
	if b.module == nil {
		return false
	}
	if b.finished {
		b.fail(method, "the function was finished when its module was verified, printed or compiled")
	}
	return b.module.misuse == nil
}

// canAppend checks that the current block can take another instruction.
func (b *Builder) canAppend(method string) bool {
	if b.ok(method) && b.code.Block == nil {
		b.fail(method, "the block already has its terminator")
	}
	return b.ok(method)
}

// operands checks that the values are this function's and that an instruction can be appended.
// It returns their numbers in the IR.
func (b *Builder) operands(method string, values ...Value) ([]ssa.Value, bool) {
	ids := make([]ssa.Value, len(values))
	for i, v := range values {
		ids[i] = v.id
		if v.builder != b && b.ok(method) {
			b.fail(method, "operand %d is not a value of this function", i)
		}
	}
	return ids, b.canAppend(method)
}

// targets checks that the blocks are this function's, and returns the first part of each.
func (b *Builder) targets(method string, blocks ...Block) ([]*ssa.Block, bool) {
	firsts := make([]*ssa.Block, len(blocks))
	for i, to := range blocks {
		if to.block != nil && to.builder == b {
			firsts[i] = to.first
		} else if b.ok(method) {
			b.fail(method, "it names a block that is not one of this function")
		}
	}
	return firsts, b.ok(method)
}

// owns checks that x is this function's and that an instruction can be appended.
func (b *Builder) owns(method string, x Var) bool {
	if b.canAppend(method) && x.builder != b {
		b.fail(method, "the variable is not one of this function")
	}
	return b.ok(method)
}

// takesOp checks that op suits a method whose instructions have the given kind of immediate.
func (b *Builder) takesOp(method string, op Op, imm ssa.ImmKind) bool {
	suits := op.core() != ssa.Invalid && op.core().Info().Imm == imm
	if b.ok(method) && !suits {
		b.fail(method, "it does not take the operation %v", op)
	}
	return b.ok(method)
}

// noPendingStackMap checks that each StackMap so far has been followed by its call.
func (b *Builder) noPendingStackMap(method string) bool {
	if b.ok(method) && b.stackMap != nil {
		b.fail(method, "a StackMap still waits for its call")
	}
	return b.ok(method)
}

// fail records a misuse in the current block, unless there has been one already.
func (b *Builder) fail(method, format string, args ...any) {
	if b.module.misuse == nil {
		fault := verify.InBlock(b.code.Func, b.current.first, format, args...)
		fault.Instruction = method
		b.module.fail(fault)
	}
}
