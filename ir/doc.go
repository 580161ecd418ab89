// Package ir lets you use Tamarack as the back end of your own compiler. You describe a program
// in this intermediate representation (IR), and package
// [github.com/tamarack/tamarack/compile] optimizes it and turns it into a WebAssembly module
// or a native object file, or runs it in the sandbox.
//
// # Building a module
//
// A [Module] holds functions, data, globals and exception tags, which together are its symbols.
// Either read one from text with [Parse], or build it:
//
//  1. Declare the symbols with [Module.NewFunc], [Module.NewData], [Module.NewGlobal] and
//     [Module.NewTag].
//  2. Call [Func.Build] for each function that is not imported. It returns a [Builder].
//  3. Append instructions with the Builder's methods. Each result is a [Value], which later
//     instructions take as an operand.
//  4. End each [Block] with a terminator, such as [Builder.Branch] or [Builder.Return].
//
// The IR is in static single assignment (SSA) form, but you need not construct that yourself. Keep
// the variables of your language in a [Var] each, and use any control flow, even goto. The Builder
// inserts the phi instructions.
//
// One module serves every target. Use the type [Ptr] for addresses and sizes: it is as wide as the
// addresses of the target that the module is compiled for.
//
// # Errors
//
// The methods that build a module return no errors. The module records the first mistake, such as
// a missing terminator or an operand of the wrong type. [Module.Verify] returns it as an [*Error],
// and so does compiling the module.
//
// The manual is docs/reference/ir.md in the repository.
package ir
