// Package heap is the garbage-collected heap of a store. It holds the guest's structs, arrays and
// exceptions, and the objects that stand for Go values.
//
// # The algorithm
//
// The collector is Cheney's semispace copying collector. It stops the guest, and has no
// generations and no read or write barriers. Objects live in the current space, and a reference is
// a 32-bit offset into it. Allocation advances a cursor. When the cursor reaches the end that was
// set for it, everything reachable is copied to the spare space, and the two spaces change roles. A heap beyond
// 64 MiB copies the survivors back instead, so that the spare space stays small.
// So a collection costs time for what is alive, and none for garbage.
//
// Memory is zeroed a short stretch at a time, just ahead of the cursor. The cursor and the end of
// that stretch are kept in the first bytes of the space, so compiled code allocates inline, and
// calls Allocate only when the stretch runs out.
//
// # Invariants
//
//   - A reference is 0 for null, odd for an i31, and otherwise the offset of an object.
//   - Objects lie back to back from Heap.start to the cursor. Each begins with its type, from which
//     the collector learns its size and its references. The type is written before anything else
//     is allocated.
//   - The bytes from the cursor to the end of the stretch are zero.
//   - Any allocation may collect, and a collection may move every object. Afterward only the
//     references in roots and handles are valid, and Bytes and Base must be read again.
//   - No Go pointer is ever stored in a space, since Go's collector could not see it there.
//   - One goroutine at a time uses a heap.
//
// # Terms
//
//   - The owner is the store. The roots are the references that it holds: in globals, in tables and
//     on the guest's stack.
//   - A shape is what the collector knows about a type.
//   - A host object stands for a Go value. It holds an index into a Go slice of those values.
//   - A handle is a reference that Go code holds. It is a root until Go's collector frees it.
//   - The limit is the most bytes of objects that the heap may hold. layout.HeapLimit is
//     something else: it locates the end of the stretch.
//   - Stress is a mode for tests. Every allocation collects, and the old copies are overwritten
//     with poison, so a stale reference fails at once.
//
// # Files
//
// Read heap.go (spaces and allocation), object.go (the layout of objects) and collect.go (the
// collector) first. sizing.go decides how much may be allocated before the next collection, and
// pacing.go limits the time that collections take. host.go has host objects and handles, image.go
// copies a heap for a snapshot, and stress.go serves the stress mode.
package heap
