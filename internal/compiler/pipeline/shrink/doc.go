// Package shrink makes a WebAssembly module smaller. It is the command 'tamarack opt'.
//
// It works on a module in these steps, which shrink.go lists:
//
//  1. Scan (scan.go, body.go). Each body is encoded again in its shortest form, with a list of its
//     references: the instructions that name a function, a global or a type.
//  2. Merge duplicates (duplicates.go). One of several equal functions becomes the stand-in for
//     the others: every reference to them counts as one to it.
//  3. Rewrite (rewrite.go, pipeline.go). Each function that is needed goes through the IR and
//     back, and the result is kept if it is shorter. Beforehand inline.go chooses the calls to
//     inline, and trim.go, with arguments.go, the parameters and results that functions can lose.
//  4. Merge duplicates again, since rewriting makes more functions equal.
//  5. Link (link.go, customs.go). What nothing refers to is dropped, and the rest is numbered so
//     that the most used get the shortest indices.
//
// Until the last step, everything keeps the index that it came with. Several steps start from a
// census (census.go), which counts the references that can be reached from the roots: the
// exports, the start function, the tables and the segments. A function escapes if something other
// than a direct call refers to it, so that its callers are not all known.
package shrink
