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
)

// AddressOffset returns where the section needs the address of function i.
func AddressOffset(i int) uint64 { return headerSize + functionSize*uint64(i) }

// Section returns an .llvm_stackmaps section, with zeros for the addresses of the
// functions. Every record has the form of a statepoint's.
func Section(functions []Function) ([]byte, error) {
	w := sectionWriter{indices: map[int64]int64{}}
	var table []byte
	count := 0
	for _, f := range functions {
		size := uint64(f.FrameSize)
		if f.Dynamic {
			size = math.MaxUint64
		}
		for _, n := range [...]uint64{0, size, uint64(len(f.Records))} {
			table = order.AppendUint64(table, n)
		}
		for _, r := range f.Records {
			if err := w.addRecord(r); err != nil {
				return nil, fmt.Errorf("function %q: %w", f.Name, err)
			}
		}
		count += len(f.Records)
	}
	header := []byte{version, 0, 0, 0}
	for _, n := range [...]int{len(functions), len(w.indices), count} {
		header = order.AppendUint32(header, uint32(n))
	}
	return slices.Concat(header, table, w.constants, w.records), nil
}

var order = binary.LittleEndian

type sectionWriter struct {
	records, constants []byte
	indices            map[int64]int64 // of the constants
}

func (w *sectionWriter) addRecord(r Record) error {
	// The calling convention, the flags and the number of extra values lead.
	leading := [...]int64{0, 0, int64(len(r.Extra))}
	locations := len(leading) + len(r.Extra) + 2*len(r.Refs)
	if locations > math.MaxUint16 {
		return fmt.Errorf("a call has %d locations, and a stack map holds at most %d", locations, math.MaxUint16)
	}
	w.records = order.AppendUint32(order.AppendUint64(w.records, r.ID), r.Offset)
	w.records = order.AppendUint16(append(w.records, 0, 0), uint16(locations))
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
	w.records = append(w.records, make([]byte, -len(w.records)&7+8)...) // padding, and no live-outs
	return nil
}

func (w *sectionWriter) addLocation(l Location) {
	if l.Kind == Constant && l.Value != int64(int32(l.Value)) {
		if _, known := w.indices[l.Value]; !known {
			w.indices[l.Value] = int64(len(w.indices))
			w.constants = order.AppendUint64(w.constants, uint64(l.Value))
		}
		l.Kind, l.Value = constantIndex, w.indices[l.Value]
	}
	w.records = order.AppendUint16(append(w.records, byte(l.Kind), 0), l.Size)
	w.records = order.AppendUint32(append(order.AppendUint16(w.records, l.Register), 0, 0), uint32(l.Value))
}
