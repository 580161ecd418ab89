// Package a64 encodes the A64 instructions that the compiler uses. It builds on any host.
//
// Every instruction is one 32-bit Word: a row of the table at a size, or-ed with its fields.
//
//	Add.Of(8) | D(0) | N(1) | M(2) | LSL.By(3)    // add x0, x1, x2, lsl #3
//
// op.go lists the instructions and table.go gives each one's bits. field.go builds the fields, and
// immediate.go those that only some constants fit. address.go builds loads and stores. assembler.go
// appends instructions and short sequences to a mach.Buffer, and branch.go those that refer to a
// label. link.go serves the linker, and disassemble.go listings.
//
// To add an instruction, give it a name in op.go and a row in table.go.
package a64
