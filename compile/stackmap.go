package compile

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/stackmap"
)

// A StackMap describes the calls in one function that have an id or live references.
// The object's .llvm_stackmaps section says the same; see docs/reference/stackmaps.md.
type StackMap struct {
	Func string
	// FrameSize is how far the return address is above the stack pointer in a call.
	// If the function is Dynamic, which allocates as it runs, it is at least that far.
	FrameSize uint32
	Dynamic   bool
	Calls     []Call // in order of Offset
}

// DefaultCallID is the ID of a [Call] that was given none.
const DefaultCallID uint64 = stackmap.DefaultID

// A Call describes a frame for as long as one call runs.
type Call struct {
	ID     uint64
	Offset uint32     // of the return address, from the start of the function
	Extra  []Location // of the extra values, in the order in which they were given
	Refs   []Location // of the live references, which a collector may change
}

// A Location says where a value is.
type Location struct {
	Kind     LocationKind
	Size     uint16 // of the value, in bytes
	Register uint16 // by its DWARF number: the stack pointer or the frame pointer
	Value    int64  // an offset from Register, or the constant
}

// A LocationKind is a kind of Location, numbered as by LLVM.
type LocationKind uint8

// The kinds of Location.
const (
	Direct   = LocationKind(stackmap.Direct)   // the value is Register plus Value: a stack slot's address
	Indirect = LocationKind(stackmap.Indirect) // the value is stored at that address
	Constant = LocationKind(stackmap.Constant) // the value is Value
)

// String returns l as 'tamarack compile --emit stackmaps' prints it.
func (l Location) String() string {
	return stackmap.Location{Kind: stackmap.Kind(l.Kind), Size: l.Size, Register: l.Register, Value: l.Value}.String()
}

func publicMaps(functions []stackmap.Function) (maps []StackMap) {
	for _, f := range functions {
		each := StackMap{Func: f.Name, FrameSize: f.FrameSize, Dynamic: f.Dynamic}
		for _, r := range f.Records {
			call := Call{ID: r.ID, Offset: r.Offset, Extra: publicLocations(r.Extra), Refs: publicLocations(r.Refs)}
			each.Calls = append(each.Calls, call)
		}
		maps = append(maps, each)
	}
	return maps
}

func publicLocations(from []stackmap.Location) (to []Location) {
	to = slices.Grow(to, len(from))
	for _, l := range from {
		to = append(to, Location{Kind: LocationKind(l.Kind), Size: l.Size, Register: l.Register, Value: l.Value})
	}
	return to
}
