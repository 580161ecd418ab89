// Package translate turns validated WebAssembly functions into IR of the level ssa.Wasm. It
// trusts its input, and so reports no errors but an exhausted budget.
//
// A function is translated in one pass over its bytes, with the two stacks that the
// specification uses for validation. The operand stack holds the ssa.Value of each operand.
// The control stack holds a frame for each open block, loop, if and try. Locals, and the values
// that branches carry to a label, become ssa.Variables, which places the phis. After an
// unconditional branch there is no current block, and instructions are skipped until control
// can arrive again.
//
// A call is inlined by translating the callee's bytes in its place. So the workers that
// translate a module's functions share nothing but the Module, which they only read.
//
// Read the files in this order:
//
//	module.go         options, and what all functions of a module share
//	translate.go      the Translator, and its loop over a function's instructions
//	instruction.go    the switch over instructions, and those that tables describe
//	access.go         loads and stores
//	control.go        the control stack: blocks, loops and ifs
//	branch.go         branches and returns
//	call.go           calls
//	inline.go         which calls are inlined
//	exception.go      try, catch and throw
//	dispatch.go       jump threading for producers that encode jumps as a loop around a br_table
//	deterministic.go  the deterministic profile
//	listen.go         functions that report their calls to a listener
//	fuel.go           what instructions cost in fuel, and where it is checked
//	fuel_edge.go      keeping count of fuel across control-flow edges
//	fuel_claim.go     where another instance may have used the store's counter
package translate
