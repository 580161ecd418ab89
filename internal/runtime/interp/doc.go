// Package interp interprets wasm-level IR. It is the engine on systems that have no back end, and
// the oracle that tests compare the compiler with, which is why it runs no optimizer.
//
// A function is compiled on its first call into code for a register machine. The registers are
// the 64-bit slots of the function's frame, and all frames lie in one stack of slots. A vector
// takes two slots, and any other value takes one, extended with zeros.
//
// Read instr.go and function.go first: they define that code. Then, for how it is made:
//
//   - compile.go gets the IR from a Source and runs the following stages.
//   - simplify.go removes conversions that change no bit, and finds the dead instructions.
//   - select.go picks the instructions. At that point they are steps, whose operands are values.
//   - live.go finds where each value is live, and slots.go gives it a slot.
//   - emit.go lays out the code, with the moves for phis that moves.go puts in order.
//
// And for how it runs:
//
//   - dispatch.go is the inner loop. It runs the common case of the common instructions, and calls
//     nothing. It returns any other instruction to machine.go, which is the slow path.
//   - call.go makes calls, and stack.go keeps the frames, with roots, traces and unwinding.
//   - perform.go, memory.go and reference.go do the instructions that have no opcode of their own.
//
// Guest calls do not use Go's stack, and the interpreter polls for interruption by itself.
package interp
