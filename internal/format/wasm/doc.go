// Package wasm is the model of a WebAssembly 3.0 module that the rest of the project shares. It
// holds data only. Its subpackages read and write that data (binary, wat, and lex beneath wat),
// check it (validate, canon) and parse test scripts (script).
//
// module.go describes the sections of a module, and types.go its types. The simplest types are
// part of the public API, and public.go repeats them here. Code stays in the binary format, and is
// decoded one instruction at a time into the Instr of instr.go.
//
// Instructions are data. table.go has one row for each, with its name, encoding, immediates and,
// where that is fixed, its type. The decoder, encoder, parser, printer and validator all work from
// that table. op.go numbers the rows, immediates.go lists the forms of immediates, and nesting.go
// says how instructions form blocks.
package wasm
