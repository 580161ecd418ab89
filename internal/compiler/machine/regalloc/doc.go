// Package regalloc assigns registers and stack slots to machine code in SSA form. It knows no
// instruction set: each operand's constraint comes as data, from package mach.
//
// # The algorithm
//
// The allocator walks the function once, and simulates the registers as it goes. When it needs
// one and none is free, it evicts the value that is least likely to be needed soon. It never
// goes back on a decision, so its time is close to linear.
//
//  1. Find the values that are live into each block (uses.go, livein.go).
//  2. Walk backward, to learn how soon each value is needed at each point (liveness.go, scan.go).
//  3. Group each phi with its operands, so that they can share a place (web.go).
//  4. Walk forward, hot blocks first, and place the operands of each instruction (inst.go,
//     fixed.go, choose.go). A block with one predecessor goes on with that block's registers.
//     A join or a loop header chooses its own (join.go, loop.go). Cold blocks come last, so they
//     adapt to hot code and never the other way round.
//  5. Give each edge the moves from its source's registers to its target's (edge.go).
//  6. Number the slots, place the stores, and put simultaneous moves in order (finish.go,
//     parallel.go).
//
// # Words
//
//   - The frequency of a block is how often it is estimated to run in one call of the function.
//   - The score of a value is the chance, from 0 to 1, that it is used soon after the top of a block.
//   - Its urgency says how soon it is needed after some point. That is 0 if it is dead, a
//     score if its next use is in a later block, and 2 or more if it is in this one. Higher is sooner.
//   - A web is a set of values that are joined by phis, and of which no two are live at once. It
//     has one slot, and one register that it prefers, its home. So most phis cost no move.
//   - A register is dirty if its value is not also in its slot. To spill it is to store it there.
//     To evict a value is to free its register, after a spill if that is dirty.
//   - A point is a position in the code: instruction n reads at point 2n, and writes at 2n+1. A span
//     is a range of points over which a value is live.
//   - A value is banished, and a reference pinned, if it would cost too much to track. It then
//     keeps a slot for the whole function. That happens only in huge functions (livein.go, pinned.go).
//
// # Invariants
//
//   - A live value is in at most one register. If it is in none, it is in its slot or is a constant.
//   - A value never changes, so one store after its definition can replace all of its spills.
//   - No reference is in a register during a call, so stack maps list only slots.
//
// Package check proves an allocation right without sharing any of this logic.
// docs/internals/register-allocator.md has the reasons for the design, and a worked example.
package regalloc
