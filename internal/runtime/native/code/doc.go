// Package code puts compiled modules into executable memory, and finds them again by address.
//
// No page is ever writable and executable at once. A whole module is written into a Draft, whose
// pages then become executable where they are (draft.go). A lazy module grows while it runs,
// and is written through a file that is only mapped for executing (lazy.go, appendonly_linux.go).
// Nothing is patched, and nothing runs from a file that another process could change.
//
// Guarded code lies in one range of addresses, the arena, so that the signal handler can tell
// it from Go's (arena_linux.go). On arm64, other threads must be made to see new code
// (processor_arm64.go).
package code
