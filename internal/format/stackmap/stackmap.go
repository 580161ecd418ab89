// Package stackmap describes where references are during the calls of a function, in the terms of
// LLVM's stack maps, so that collectors written for those can read ours.
//
// stackmap.go has the model and its text form. section.go writes an .llvm_stackmaps section.
package stackmap

import (
	"fmt"
	"strconv"
)

// A Function lists the calls in one function that have a map.
type Function struct {
	Name string
	// FrameSize is how far the return address is above the stack pointer in a
	// call. If the function is Dynamic, it is at least that far.
	FrameSize uint32
	Dynamic   bool
	Records   []Record
}

// DefaultID is the ID of a call that was given none.
const DefaultID = 0xabcdef0f

// A Record is the map of one call.
type Record struct {
	ID     uint64
	Offset uint32 // of the return address, from the start of the function
	Extra  []Location
	Refs   []Location
}

// A Kind is a kind of Location, numbered as by LLVM.
type Kind uint8

// The kinds. Nothing is in a register across a call that has a map.
const (
	Direct   Kind = 2 // the value is Register plus Value
	Indirect Kind = 3 // the value is stored at that address
	Constant Kind = 4

	constantIndex Kind = 5 // Value is an index into the section's table of large constants
)

// The DWARF numbers of the registers that frames are addressed from.
const (
	RBP = 6
	RSP = 7
	X29 = 29 // on arm64
	SP  = 31
)

var registerNames = map[uint16]string{RBP: "rbp", RSP: "rsp", X29: "x29", SP: "sp"}

// A Location says where a value is during a call.
type Location struct {
	Kind     Kind
	Size     uint16
	Register uint16
	Value    int64 // an offset, or the constant
}

func (l Location) String() string {
	if l.Kind == Constant {
		return strconv.FormatInt(l.Value, 10)
	}
	address := fmt.Sprintf("%s%+d", registerNames[l.Register], l.Value)
	if l.Kind == Direct {
		return address
	}
	return fmt.Sprintf("[%s]:%d", address, l.Size)
}

// AppendText appends a line for each function and for each of its calls.
func AppendText(out []byte, functions []Function) []byte {
	for _, f := range functions {
		out = fmt.Appendf(out, "function %q, frame %d", f.Name, f.FrameSize)
		if f.Dynamic {
			out = append(out, " or more"...)
		}
		for _, r := range f.Records {
			out = fmt.Appendf(out, "\n  +%#x", r.Offset)
			if r.ID != DefaultID {
				out = fmt.Appendf(out, " id %d", r.ID)
			}
			out = appendLocations(out, " refs", r.Refs)
			out = appendLocations(out, " extra", r.Extra)
		}
		out = append(out, '\n')
	}
	return out
}

func appendLocations(out []byte, heading string, locations []Location) []byte {
	if len(locations) > 0 {
		out = append(out, heading...)
	}
	for _, l := range locations {
		out = append(out, ' ')
		out = append(out, l.String()...)
	}
	return out
}
