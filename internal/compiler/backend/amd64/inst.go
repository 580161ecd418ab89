package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
)

// A mach.Inst's Op is an x86.Op, one of codegen's or one of these, which emit.go expands.
const (
	opCopy   = x86.NumOps + iota // only the copy that its tied result implies
	opSet                        // Cond as 0 or 1
	opMask                       // the carry flag in every bit
	opMoveIf                     // Cmov for vector registers
	opTrapIf                     // Imm is the trap.Code
	opYieldIf
	opYieldFlag
	opDivide     // Imm is the ssa.Op
	opAtomicLoop // Imm is the x86.Op to apply
	opFence
	opSymbol        // Imm is the machcode.Symbol
	opTable         // the address of the block's jump table
	opAboveOutgoing // the address just above the outgoing area
	opThreadPointer
	opBranch
	opSwitch
)

// The fields of the encoding.
const (
	implicit = codegen.Implicit
	inReg    = codegen.InReg
	inRM     = codegen.InRM
	inBase   = codegen.InBase
	inIndex  = codegen.InIndex
	inV      = codegen.FirstOwnField
	inImm    = inV + 1 // the register in the upper half of the immediate
)

type (
	source  = codegen.Source
	address = codegen.Address
)

// op starts an instruction whose integer operands have the given size.
func (s *selector) op(op x86.Op, size int) codegen.Builder { return s.Start(uint16(op), size) }
