// Package lower rewrites IR from the level ssa.Wasm to the level ssa.Native. Operations that
// name a module's memories, tables, globals and types become loads, stores and checks on the
// structures that package layout describes. Rare or complex operations become calls to Go.
//
// Afterwards function references are I32, the only linear memory that an access names is memory
// 0, and every offset fits 31 bits.
//
// Lowering emits the plain sequence for each operation, and leaves it to the optimizer to remove
// repeated loads and checks. What makes that possible is the ssa.Space of each load, which says
// what may change the loaded value. The context, from which most of those loads start, is the
// running instance's block of addresses and globals.
//
// There are three passes. Lowerer.Function is lowering itself. CheckBounds and AddPolls run
// later, and only for checked code, which can rely on neither faults nor signals.
//
// Read the files in this order:
//
//	lower.go      Lowerer.Function, which hands each instruction to the file for its class
//	emit.go       short sequences that the other files share
//	memory.go     loads, stores and atomic operations, and how each is kept within its memory
//	bulk.go       memory.copy and memory.fill
//	helper.go     the routines that larger copies and fills call
//	global.go     globals
//	table.go      tables
//	call.go       calls to imports, through tables and through references
//	calltable.go  tables that never change, which become call tables in the code
//	reference.go  null and i31 references
//	object.go     allocation, and the fields of heap objects
//	struct.go     structs and exceptions
//	array.go      arrays
//	cast.go       type tests and casts
//	fuel.go       the counter of fuel
//	bounds.go     CheckBounds
//	yield.go      AddPolls
package lower
