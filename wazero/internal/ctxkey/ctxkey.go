// Package ctxkey has the keys under which package experimental puts settings in a context.
package ctxkey

import "sync/atomic"

type (
	// Allocator is the key of an experimental.MemoryAllocator.
	Allocator struct{}
	// ImportResolver is the key of an experimental.ImportResolver.
	ImportResolver struct{}
	// Listeners is the key of an experimental.FunctionListenerFactory.
	Listeners struct{}
	// CloseNotifier is the key of an experimental.CloseNotifier.
	CloseNotifier struct{}
	// Workers is the key of an int, the number of goroutines that compile.
	Workers struct{}
	// SnapshotsEnabled is the key of a struct{}, which asks a call to provide a Snapshotter.
	SnapshotsEnabled struct{}
	// Snapshotter is the key of the experimental.Snapshotter that such a call gives its host functions.
	Snapshotter struct{}
)

// SnapshotsUsed is set before any context holds [SnapshotsEnabled]. Until then, calls need
// not search theirs for it.
var SnapshotsUsed atomic.Bool
