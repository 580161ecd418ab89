package amd64

import (
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
)

// The Op of a mach.Inst is an x86.Op, one of codegen's, or one of these pseudo-instructions, which
// emission expands. Those from opBranch on end a block.
const (
	opCopy          = x86.NumOps + iota // only the copy that its tied result implies
	opSet                               // 1 if Cond holds, and else 0
	opMask                              // the carry flag in every bit
	opMoveIf                            // Cmov for vector registers
	opTrapIf                            // traps if Cond holds; Imm is the trap.Code
	opYieldIf                           // yields to the runtime if Cond holds
	opYieldFlag                         // see ssa.YieldFlag
	opDivide                            // a division with its checks; Imm is the ssa.Op
	opAtomicLoop                        // an atomic update as a loop; Imm is the x86.Op to apply
	opFence                             // a full memory barrier
	opSymbol                            // the address of the machcode.Symbol in Imm
	opTable                             // the address of the block's jump table; Imm is the number of entries
	opAboveOutgoing                     // the address just above the outgoing area
	opThreadPointer                     // the base of the thread's local storage
	opBranch                            // takes edge 0 if Cond holds, and else edge 1
	opSwitch                            // jumps to the address in its operand
)

// The fields of the encoding.
const (
	implicit = codegen.Implicit
	inReg    = codegen.InReg
	inRM     = codegen.InRM
	inBase   = codegen.InBase
	inIndex  = codegen.InIndex
	inV      = codegen.FirstOwnField // the third register of a VEX instruction
	inImm    = inV + 1               // the register in the upper half of the immediate
)

type (
	source  = codegen.Source
	address = codegen.Address
)

// op starts an instruction whose integer operands have the given size.
func (s *selector) op(op x86.Op, size int) codegen.Builder { return s.Start(uint16(op), size) }
