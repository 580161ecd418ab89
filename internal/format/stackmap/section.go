package stackmap

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

const (
	version      = 3
	headerSize   = 16
	functionSize = 24
	reserved     = 0 // the value of a field that the format does not use yet
)

// AddressOffset returns where the section needs the address of function i.
func AddressOffset(i int) uint64 { return headerSize + functionSize*uint64(i) }

// Section returns an .llvm_stackmaps section: a header, a table of functions, a table of large
// constants, and the records of all functions. The addresses of the functions are zero, for
// relocations to fill in. Every record has the form that LLVM gives a statepoint.
func Section(functions []Function) ([]byte, error) {
	w := sectionWriter{constantIndices: map[int64]int64{}}
	numRecords := 0
	for _, f := range functions {
		w.addFunction(f)
		for _, r := range f.Records {
			if err := w.addRecord(r); err != nil {
				return nil, fmt.Errorf("function %q: %w", f.Name, err)
			}
		}
		numRecords += len(f.Records)
	}
	header := []byte{version, 0, 0, 0}
	header = order.AppendUint32(header, uint32(len(functions)))
	header = order.AppendUint32(header, uint32(len(w.constantIndices)))
	header = order.AppendUint32(header, uint32(numRecords))
	return slices.Concat(header, w.functions, w.constants, w.records), nil
}

var order = binary.LittleEndian

// A sectionWriter builds the three parts of a section that follow its header.
type sectionWriter struct {
	functions, constants, records []byte
	constantIndices               map[int64]int64 // by value
}

func (w *sectionWriter) addFunction(f Function) {
	frameSize := uint64(f.FrameSize)
	if f.Dynamic {
		frameSize = math.MaxUint64
	}
	w.functions = order.AppendUint64(w.functions, 0) // the address
	w.functions = order.AppendUint64(w.functions, frameSize)
	w.functions = order.AppendUint64(w.functions, uint64(len(f.Records)))
}

func (w *sectionWriter) addRecord(r Record) error {
	// A statepoint starts with three constants: the calling convention, the flags and the number of
	// extra values.
	leading := [...]int64{0, 0, int64(len(r.Extra))}
	locations := len(leading) + len(r.Extra) + 2*len(r.Refs)
	if locations > math.MaxUint16 {
		return fmt.Errorf("a call has %d locations, and a stack map holds at most %d", locations, math.MaxUint16)
	}
	w.records = order.AppendUint64(w.records, r.ID)
	w.records = order.AppendUint32(w.records, r.Offset)
	w.records = order.AppendUint16(w.records, reserved)
	w.records = order.AppendUint16(w.records, uint16(locations))
	for _, n := range leading {
		w.addLocation(Location{Kind: Constant, Size: 8, Value: n})
	}
	for _, l := range r.Extra {
		w.addLocation(l)
	}
	for _, l := range r.Refs {
		w.addLocation(l) // the base
		w.addLocation(l) // and the pointer derived from it
	}
	// The list of live-out registers is aligned to 8 bytes. Ours is empty, which is 8 zero bytes.
	padding := -len(w.records) & 7
	w.records = append(w.records, make([]byte, padding+8)...)
	return nil
}

// addLocation appends a location to the current record. A constant that does not fit in 32 bits goes
// into the table of constants, once.
func (w *sectionWriter) addLocation(l Location) {
	if l.Kind == Constant && l.Value != int64(int32(l.Value)) {
		index, known := w.constantIndices[l.Value]
		if !known {
			index = int64(len(w.constantIndices))
			w.constantIndices[l.Value] = index
			w.constants = order.AppendUint64(w.constants, uint64(l.Value))
		}
		l.Kind = constantIndex
		l.Value = index
	}
	w.records = append(w.records, byte(l.Kind), reserved)
	w.records = order.AppendUint16(w.records, l.Size)
	w.records = order.AppendUint16(w.records, l.Register)
	w.records = order.AppendUint16(w.records, reserved)
	w.records = order.AppendUint32(w.records, uint32(l.Value))
}
