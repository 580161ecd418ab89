package stackmap

import (
	"encoding/binary"
	"fmt"
	"math"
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
	order := binary.LittleEndian
	var table, constants, records []byte
	indices, count := map[int64]int64{}, 0
	location := func(l Location) {
		if l.Kind == Constant && l.Value != int64(int32(l.Value)) {
			if _, known := indices[l.Value]; !known {
				indices[l.Value], constants = int64(len(constants)/8), order.AppendUint64(constants, uint64(l.Value))
			}
			l.Kind, l.Value = constantIndex, indices[l.Value]
		}
		records = order.AppendUint16(append(records, byte(l.Kind), 0), l.Size)
		records = order.AppendUint32(append(order.AppendUint16(records, l.Register), 0, 0), uint32(l.Value))
	}
	for _, f := range functions {
		size := uint64(f.FrameSize)
		if f.Dynamic {
			size = math.MaxUint64
		}
		table = order.AppendUint64(order.AppendUint64(order.AppendUint64(table, 0), size), uint64(len(f.Records)))
		for _, r := range f.Records {
			// The calling convention, the flags and the number of extra values lead.
			leading := [...]int64{0, 0, int64(len(r.Extra))}
			locations := len(leading) + len(r.Extra) + 2*len(r.Refs)
			if locations > math.MaxUint16 {
				return nil, fmt.Errorf("function %q: a call has %d locations, and a stack map holds at most %d", f.Name, locations, math.MaxUint16)
			}
			records = order.AppendUint32(order.AppendUint64(records, r.ID), r.Offset)
			records = order.AppendUint16(append(records, 0, 0), uint16(locations))
			for _, n := range leading {
				location(Location{Kind: Constant, Size: 8, Value: n})
			}
			for _, l := range r.Extra {
				location(l)
			}
			for _, l := range r.Refs {
				location(l) // the base
				location(l) // and the pointer derived from it
			}
			records = append(records, make([]byte, -len(records)&7+8)...) // padding, and no live-outs
			count++
		}
	}
	out := []byte{version, 0, 0, 0}
	for _, n := range [...]int{len(functions), len(constants) / 8, count} {
		out = order.AppendUint32(out, uint32(n))
	}
	return append(append(append(out, table...), constants...), records...), nil
}
