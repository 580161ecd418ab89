// Package store holds the state of running modules: instances, with their functions, memories,
// tables, globals and tags, and the heap that they share. A Machine runs their code, and leaves
// the rarer instructions to Perform. docs/internals/fibers.md explains the design.
//
// # Words
//
//   - An instance's context is the array that its code reads: addresses, globals and type IDs,
//     laid out by package layout. A variable named ctx is always a context.Context.
//   - A record describes a function to code that calls it. A function reference is the offset
//     of its record, and the collector does not trace it. All other references are traced.
//   - An entry is one call from Go into the store, and a Level holds its state. If the call is to
//     an export, via is the instance that exports it.
//   - A lease is a context.Context through which a host function lends out the store, so that a
//     nested call can enter it.
//   - A fiber is a guest stack, with the levels of the calls on it. To park it is to let other
//     calls use the store while it blocks. To rest it is to take back its stack while it is idle.
//   - The epoch is a number that changes whenever what a call has cached may be stale.
//   - A slot is a uint64 that carries one value, or half a vector, between Go and a guest.
//   - An alert asks for work that can be done only between calls.
//
// # Files
//
//   - Making instances: instantiate.go and start.go; template.go, snapshot.go and fork.go skip that work.
//   - Calls: entry.go claims the store, then level.go, call.go and fiber.go.
//   - What a host function may do: caller.go, lease.go.
//   - Instructions: perform.go, bulk.go, array.go, cast.go, wait.go.
//   - Telling listeners of calls: listen.go.
//   - Freeing: close.go, attend.go, reach.go, sweep.go, janitor.go.
//
// # Invariants
//
//   - Unless it says otherwise, whatever takes or belongs to a Store may be used only between
//     Enter and Leave.
//   - A traced reference that Go holds in a variable is stale after anything that may allocate,
//     perform or call.
//   - The store keeps alive everything whose address is in a context.
package store
