// Package wasm is the WebAssembly back end. It turns a function of unlowered IR into the locals
// and the code of a wasm function, and aims at small code.
//
// Wasm differs from the IR in three ways. Values travel on an operand stack or in mutable
// locals, control flow must be a nest of blocks and loops, and references have precise types.
// The back end leaves SSA form first and finds the nest last. So liveness is computed on the
// real control-flow graph, and the stages that reshape that graph have no phis to repair.
//
// # The stages
//
// Start with backend.go, which lists the stages, and instr.go. The first half works on SSA form:
//
//  1. dominators.go sorts the blocks and builds the dominator tree. types.go infers the wasm type
//     of each reference.
//  2. select*.go, expand.go and exception.go cover the IR with operations (operation.go).
//  3. constants.go picks the long constants that are worth keeping in a local.
//  4. stackify.go orders each block's operations so that most values pass on the stack.
//  5. live.go finds the live range of each value that still needs a local.
//  6. coalesce.go gives a phi and its operands one local where it can, and moves.go places the
//     copies that remain.
//  7. colour.go lets values whose ranges do not overlap share a local.
//
// The second half works on a graph whose blocks hold wasm code:
//
//  8. flow.go builds that graph (node.go). tidy.go and thread.go simplify it. dead.go, which
//     runs after the selects are formed, drops the writes to locals that nothing reads.
//  9. dispatch.go makes it reducible.
//  10. tails.go shares equal ends of blocks, and choice.go turns simple diamonds into selects.
//  11. placement.go, structure.go and branch.go nest the blocks.
//  12. encode.go and relocate.go number the locals and write the bytes.
//
// Code passes through the peephole optimizer in peephole.go whenever two pieces are joined.
// docs/internals/wasm-backend.md has more on features, exceptions and relocations.
//
// # Invariants
//
//   - An instruction that may trap never moves past a write, a call or a trap of another kind.
//   - The operand stack is empty between blocks, except that a block may take one number or vector.
//   - Locals of reference type are nullable, so none has to be initialized.
//   - Nothing recurses on the nesting of the input, and each search has a bound that keeps the
//     time linear. Past a bound the code gets longer, or the function is refused.
//   - The code needs no wasm feature beyond those that the IR or Module.Features names.
//
// # Terms
//
//   - An operation is the wasm code for one or a few IR instructions, with its operands and result.
//   - A statement is a run of code that starts and ends with an empty operand stack.
//   - A class is a set of values that will share a local: a phi and the operands coalesced with it.
//   - A colour is a local that has no number yet. Several classes may have one colour.
//   - A node is the wasm code of one block, in the second half.
//   - A join is a block that several edges lead to. Structuring counts only forward edges, and
//     treats every forward target of a Switch as a join.
//   - A scope is an open block, loop or if of the output. "Block" alone means a basic block.
//   - To refuse a function is to end its compilation with an Unsupported error.
package wasm
