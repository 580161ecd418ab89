// Package wasmgen writes random WebAssembly modules, for comparing engines.
//
// A module is valid, its functions end soon, and they give the same results on
// any engine, for NaNs are made canonical wherever their bits could be seen. Each
// module draws on a few features and a few favourite instructions, so that rare
// combinations come up. Most operations are kept from trapping, so that code runs
// far, and functions fold their locals into an exported global.
//
// Imports are functions over numbers from the module "host", which may return anything,
// and from "state" a mutable global of each type of number, under the type's name.
//
// # Method
//
// The generator writes the text format top down: asked for an expression of some type, it
// chooses a form and asks for that form's operands. Two counters end the recursion. The
// depth falls with each level of nesting, and the function's budget with each expression
// and statement. When either runs out, only variables and constants are written.
//
// Most choices are a switch on one random number, in which the width of a case's range is
// its weight. A case that the module's features rule out falls through to the later ones.
// Likewise, a list to pick from repeats an element to make it more likely.
//
// Every choice draws from one seeded source, so a seed always gives the same module. Go
// evaluates the calls in an argument list from left to right, which is also the order of
// the draws. Adding, removing or reordering a draw changes the module of every seed.
//
// # Words
//
//   - To observe a value is to fold it into the exported global $sum, so that a wrong
//     value shows. To spy on an expression is to observe it and pass its value on.
//   - To take a risk is to leave out the guard that keeps an operation from trapping.
//   - A leaf is a function that calls nothing. Only leaves are in tables and references,
//     so no indirect call can recurse.
//   - An aggregate is a struct or array type.
//
// # Files
//
// node.go has the tree of text that is built, and module.go the order of the work.
// function.go writes a function from statement.go, control.go and expr.go. They draw on
// operator.go for the plain instructions of the instruction table, on idiom.go for patterns
// that optimizers look for, and on a file for each other feature. observe.go makes values
// visible, and shrink.go reduces a module that shows a fault.
package wasmgen
