// Package tir prints and parses the IR's text form, which docs/reference/ir-text.md
// describes.
//
//	func sum(%n: i32) -> i32 {
//	start:
//	  jump loop
//	loop:
//	  %i: i32 = phi start: %n, loop: %next
//	  %total: i32 = phi start: 0, loop: %more
//	  %more = i32.add %total, %i
//	  %next = i32.sub %i, 1
//	  branch %next, loop likely, done
//	done:
//	  return %more
//	}
//
// A text is either a portable module, which starts with "tir 1", or a list of bare functions of
// any level, which tests and dumps use. Only bare functions can hold internal operations and
// source positions. The parser checks what it needs in order to build the IR, and leaves the rest
// to package verify. The printer accepts faulty IR, so that the verifier can quote it.
//
// The parser descends recursively, and reports the first error by a panic that lex.Catch
// recovers. The files are:
//
//	spelling.go      the names that printer and parser share
//	scan.go          tokens
//	parse.go         parsing functions, signatures and labels
//	instruction.go   parsing one instruction
//	edges.go         making the edges, once all of a function's labels are known
//	advice.go        what to write in place of a wasm instruction that the IR lacks
//	module.go        parsing a module's declarations
//	data.go          parsing the content of data symbols
//	print.go         printing functions
//	names.go         the names that the printer gives values and blocks
//	print_module.go  printing modules
//	immediates.go    what stands in brackets after an operation, in both directions
//	literal.go       constants, in both directions
package tir
