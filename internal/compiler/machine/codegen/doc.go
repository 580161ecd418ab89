// Package codegen is the part of native code generation that every target shares.
//
// # How a function is compiled
//
// A lowered ssa.Func becomes machine code in three steps, which all work on one mach.Func.
//
//  1. Selection (Selector) chooses machine instructions. They are still in SSA form: their
//     operands are IR values, each with a constraint on where it may be.
//  2. Allocation (package regalloc) gives each operand a register or a stack slot, and adds the
//     moves between them. It reads only the constraints, so it knows no instruction set.
//  3. Emission (Emitter) orders the blocks, encodes the instructions and moves, and writes the
//     tables that the runtime needs for traps, stack walks and garbage collection.
//
// The compiler's driver calls Backend.Select, the allocator and Backend.Emit in turn.
//
// # What a target supplies
//
//   - A Target, which describes it to the driver and the linker, and creates its Backend.
//   - A mach.Convention for guest code and one for C, which name its registers.
//   - A Picker, which embeds a Selector and chooses the instructions for one IR instruction at a
//     time. This package selects calls, parameters, returns, jumps and traps itself.
//   - An Encoder, which embeds an Emitter and encodes single instructions, moves, the prologue and
//     the steps of a call.
//   - A Disassembler, for listings.
//
// # Words
//
//   - Guest code is compiled from WebAssembly and runs under this project's runtime. A native
//     object is an ELF file whose functions follow the C convention (Frame.InC).
//   - The pinned registers of guest code are never allocated. They hold the running instance's
//     context and the base of its memory 0.
//   - A record describes a function for an indirect call: its code and its instance.
//   - A stub is rarely run code that is placed after a function's blocks.
//   - Checked code has explicit bounds and stack checks. Other code relies on guard pages.
//
// # Files
//
// Start with target.go. For selection, read select.go (the walk), select_match.go (what an
// instruction may absorb), builder.go (how to add an instruction) and select_call.go. The files
// sequence.go, shuffle.go and float.go hold helpers that the targets share. For emission, read
// frame.go, emit.go and then the other emit_*.go. The listing*.go files print the result.
package codegen
