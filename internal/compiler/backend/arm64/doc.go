// Package arm64 compiles lowered IR for ARMv8-A. It builds on any host. Read package codegen first:
// it drives selection and emission, and defines the words used here. Package a64 encodes single
// instructions.
//
// # Invariants
//
//   - Every register or slot that holds a 32-bit value has zeros above it.
//   - A scalar float is the lowest lane of a vector register. The other lanes hold anything.
//   - The flags are never allocated. A comparison is selected again for each user in its block,
//     right before that user.
//   - An index that was checked is also made harmless without a branch, so that a mispredicted
//     check cannot load from beyond the bounds.
//   - A store that traps has written nothing (select_edge.go).
//
// # Files
//
// backend.go defines the targets and convention.go the registers. inst.go has the
// pseudo-instructions that selection hands to emission, and the notation in which selection is
// written.
//
// Selection starts at Pick in select.go, which hands each family of operations to one select_*.go.
//
// Emission starts at EmitInst in emit.go. emit_address.go splits the addresses that one instruction
// cannot hold, and emit_access.go emits loads and stores, in pairs where it can. The other
// emit_*.go cover control flow, frames, moves and the checks of checked code. link.go has the code
// that the linker adds between functions.
package arm64
