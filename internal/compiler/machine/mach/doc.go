// Package mach defines the machine code that instruction selection, register allocation and
// emission hand to each other. It knows no instruction set.
//
// Machine code is still in SSA form, over the blocks, phis and values of the IR that it was
// selected from. Each operand carries its constraints as data. Condition flags are not values: an
// instruction that reads them directly follows the one that sets them, and any move that the
// allocator puts in between keeps them.
//
// Read func.go (instructions, operands and the result of allocation), location.go (registers and
// stack places) and convention.go (calling conventions) first. The other files serve emission.
//
//   - layout.go, placement.go and shrinkwrap.go order the blocks and decide which need a frame.
//   - buffer.go collects the bytes and chooses the size of each branch.
//   - tables.go collects what the runtime and the linker must know about the code.
package mach
