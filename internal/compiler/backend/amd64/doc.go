// Package amd64 compiles lowered IR for x86-64-v3, which has AVX2, BMI and FMA. It builds on any
// host. Read package codegen first: it drives selection and emission, and defines the words used
// here. Package x86 encodes single instructions.
//
// # Invariants
//
//   - Every register or slot that holds a 32-bit value has zeros above it.
//   - A scalar float is the lowest lane of a vector register. The other lanes hold anything.
//   - The flags are never allocated. A comparison is selected again for each user in its block,
//     right before that user.
//   - An index that was checked is also made harmless without a branch, so that a mispredicted
//     check cannot load from beyond the bounds.
//
// # Files
//
// backend.go defines the targets, convention.go the registers, and inst.go the pseudo-instructions
// that selection hands to emission.
//
// Selection starts at Pick in select.go, which hands each family of operations to one select_*.go.
// Read select_vector_sequence.go before the files for floats and vectors: it has the notation that
// they are written in.
//
// Emission starts at EmitInst in emit.go. The other emit_*.go cover pseudo-instructions, control
// flow, frames, moves and the checks of checked code. link.go has the code that the linker adds
// between functions.
package amd64
