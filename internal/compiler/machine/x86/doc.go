// Package x86 encodes x86-64 instructions from a table, and prints them. It builds on any host.
//
// An instruction is laid out as follows, and most parts are optional.
//
//	prefixes  REX or VEX  opcode  ModRM  SIB  displacement  immediate
//
// ModRM names two operands: a register (Inst.Reg), and a register or memory (Inst.RM). SIB adds a
// scaled index to an address. REX holds the fourth bit of each register number, and W, which asks
// for 64-bit operands. VEX replaces REX and the prefixes in newer instructions, and names a third
// register (Inst.V). EVEX does the same for ZMM registers.
//
// op.go lists the instructions, table.go gives each one's encoding, width.go says which have wide forms, and operand.go defines
// registers, addresses and conditions. encode.go turns an Inst into bytes. assembler.go and
// branch.go append instructions to a mach.Buffer. decode.go and disassemble.go read code back, for
// listings.
//
// To add an instruction, give it a name in op.go and a row in table.go.
package x86
