// Package estate releases what a guest leaves behind when its host forgets to close it.
//
// Go runs a cleanup only if its argument does not lead back to the object that it
// watches. Whatever the host has granted may well lead back, as when a tenant's
// record is both its standard output and the holder of its system. So an estate
// lists only what is known not to: our own handles, and what [CloserOf] and [Detach] return.
//
// A guest's estate is the list of what it has open. The guest is forgotten once it is
// unreachable without having been closed. A handle is a file or socket of the standard
// library. Data is plain if its type leads to no interface, function or unsafe pointer,
// and a value is sealed if it consists of plain data around a handle. Neither can refer
// to a guest.
//
// estate.go has the list, detach.go finds what may be put on it, and shape.go examines
// types for that. shortage.go collects forgotten guests when descriptors run out.
package estate

import (
	"io"
	"runtime"
	"sync"

	"github.com/tamarack/tamarack/internal/base/pressure"
)

// collectionFloor is the number of entries below which they never prompt a garbage
// collection. It is well below the 256 descriptors that macOS allows by default.
const collectionFloor = 96

// held counts the entries of all estates. Each stands for a descriptor of the host.
var held = pressure.NewGauge(collectionFloor)

// An Estate closes its entries once the object that contains it is unreachable. The
// zero value is empty, and costs the collector nothing. It is safe for concurrent use.
type Estate struct {
	mu      sync.Mutex
	list    *list // nil until something is added
	cleanup runtime.Cleanup
}

type list struct {
	closers []io.Closer // nil where vacant
	vacant  []int
}

// An Entry is a closer's place in an Estate, and keeps that from being closed.
type Entry struct {
	estate *Estate
	index  int
}

// Add lists a closer, from which the Estate must not be reachable. A nil closer
// stands for a descriptor that Go closes by itself, and is only counted.
func (e *Estate) Add(closer io.Closer) Entry {
	if closer == nil {
		closer = io.NopCloser(nil)
	}
	held.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.list == nil {
		e.list = new(list)
		e.cleanup = runtime.AddCleanup(e, (*list).closeAll, e.list)
	}
	l := e.list
	last := len(l.vacant) - 1
	if last < 0 {
		l.closers = append(l.closers, closer)
		return Entry{e, len(l.closers) - 1}
	}
	index := l.vacant[last]
	l.vacant = l.vacant[:last]
	l.closers[index] = closer
	return Entry{e, index}
}

// Remove takes the closer off the list, without closing it. It may be called once,
// and does nothing for the zero Entry.
func (entry Entry) Remove() {
	e := entry.estate
	if e == nil {
		return
	}
	held.Sub(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.list
	l.closers[entry.index] = nil
	l.vacant = append(l.vacant, entry.index)
	if len(l.vacant) == len(l.closers) {
		e.cleanup.Stop()
		e.list = nil
	}
}

// Background marks a closer that runs the host's code or waits. It gets a goroutine
// of its own, so that it cannot hold up the cleanups of the whole program.
type Background struct{ io.Closer }

func (l *list) closeAll() {
	for _, closer := range l.closers {
		switch closer.(type) {
		case nil:
			continue
		case Background:
			go closeQuietly(closer)
		default:
			closeQuietly(closer)
		}
		held.Sub(1)
	}
	pressure.Found()
}

// closeQuietly has no caller left to hand an error or a panic to.
func closeQuietly(closer io.Closer) {
	defer func() { _ = recover() }()
	_ = closer.Close()
}
