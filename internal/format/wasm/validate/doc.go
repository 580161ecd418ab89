// Package validate checks that a decoded module is valid, and records what the compiler and
// the runtime need to know about it, so that both may trust their input.
//
// # Algorithm
//
// Validation has two phases. The first checks the declarations, which are all of a module but
// its function bodies, section by section. It builds the index spaces as it goes, and its
// result is the environment. The second phase checks the bodies against the environment. They
// are divided into batches of consecutive functions, which workers check in parallel.
//
// A body is checked in one pass, by the algorithm in the appendix of the WebAssembly
// specification. The operand stack holds the type of each value that the code would have
// computed, and the control stack holds a frame for each open block. An instruction pops the
// types that it needs and pushes those that it produces. After an unconditional branch the rest
// of a block is unreachable, and may pop operands that are not there; these have the type
// called unknown, which matches every type.
//
// # Invariants
//
//   - The environment is read-only in the second phase, except that each worker writes the
//     summaries of its own functions.
//   - The error does not depend on scheduling. It is the first fault in the declarations, or
//     else the first in the bodies.
//   - A failed check does not return. It panics with a failure, which the entry to each phase
//     turns back into an error, so the code after a check may rely on what was checked.
//
// # Files
//
// Read them in this order:
//
//   - module.go is the result, and validate.go drives the two phases.
//   - declarations.go is the first phase. types.go has subtyping and the checks of types, and
//     constant.go checks constant expressions.
//   - expr.go is the loop over a body. It uses stack.go for operands and locals.go for locals.
//   - instructions.go dispatches the instructions that the instruction table cannot type, to
//     control.go, calls.go, storage.go, references.go and aggregates.go.
//   - features.go refuses what belongs to a feature that is not allowed.
//   - usage.go gathers what the bodies use, error.go reports faults, limits.go lists the
//     implementation limits, and host.go checks types that a host declares.
package validate
