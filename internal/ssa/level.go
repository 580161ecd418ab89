package ssa

import "strings"

// A Level is one of the three dialects of the IR. They share arithmetic, memory accesses and
// control flow, and differ in how a function names the world around it. The table of
// operations says which levels have each, and the verifier holds a function to its own.
//
//	front ends ── Portable ──┬── legalize ──► Wasm ───► the wasm back end
//	                         └── legalize ──► Native ─► the amd64 and arm64 back ends
//	wasm ── translate ──► Wasm ── lower ────► Native
//
// Several levels together stand for a function that is on its way from one to another.
type Level uint8

// The levels.
const (
	// Portable functions come from a language's front end. They name the symbols of a
	// Module, and have the types Ptr and Exn for what each target represents in its own way.
	Portable Level = 1 << iota
	// Wasm functions name a wasm module's memories, tables, globals, types and functions by
	// their indices. The interpreter and the wasm back end take them.
	Wasm
	// Native functions have only what a processor can do: all else has become loads, stores,
	// checks and calls.
	Native

	// AnyLevel is that of a function which has not been given one.
	AnyLevel = Portable | Wasm | Native
)

// ExistsAt reports whether a function at a level may have op.
func (op Op) ExistsAt(level Level) bool { return ops[op].Levels&level != 0 }

func (l Level) String() string {
	var names []string
	for i, name := range [...]string{"portable", "wasm", "native"} {
		if l&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// IsPortable reports whether f is as a front end wrote it, and so has a Source.
func (f *Func) IsPortable() bool { return f.Level == Portable }
