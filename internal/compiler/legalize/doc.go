// Package legalize rewrites a portable function for one target, until that target's back end
// can take it. Each pass works in place, on a copy that has no Source and only blocks that can be
// reached. The package portable has the order of the passes.
//
// check.go comes first, and refuses what a target cannot do. For both targets, pointer.go gives
// Ptr its width, and offset.go moves constants into the offsets of accesses.
//
// For wasm, wasm.go turns symbols into indices and addresses, and shadowstack.go puts stack
// memory into linear memory.
//
// For a native object, exception.go turns exceptions into ordinary values and branches, after
// throws.go has found the calls that may throw. native.go turns globals and references into loads
// and stores, and native_stack.go takes memory from the stack. extras.go and references.go
// prepare the stack maps.
//
// rewrite.go has what the passes share.
package legalize
