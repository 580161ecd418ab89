// Package ir is Tamarack's intermediate representation, for people who write
// compilers. Package compile turns it into WebAssembly or native objects, or runs
// it in the sandbox. docs/reference/ir.md is the manual.
//
// A [Module] holds functions, data, globals and exception tags. It comes from text,
// by [Parse], or from a [Builder] for each function, which takes mutable variables
// and any control flow and makes SSA form of them. One module serves every target:
// [Ptr] is as wide as the target's addresses.
//
// Building never fails on the spot. A module keeps the first misuse, and
// [Module.Verify] or the compiler returns it as an [*Error].
package ir
