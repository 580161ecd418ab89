package machcode

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// A module is stored as the lengths of its six slices, padded so that the code keeps the
// encoding's alignment, then their elements, all
// little-endian. Only the build that wrote it may read it.

const headerPadding = 64 - 6*4

// AppendBinary appends m's encoding to out.
func (m *Module) AppendBinary(out []byte) (_ []byte, err error) {
	words := 5*len(m.Funcs) + 5*len(m.Calls) + len(m.RefSlots) + 3*len(m.Inlined)
	out = slices.Grow(out, 6*4+headerPadding+len(m.Code)+len(m.Events)+4*words)
	for _, n := range [...]int{len(m.Code), len(m.Events), len(m.Funcs), len(m.Calls), len(m.RefSlots), len(m.Inlined)} {
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	out = append(out, make([]byte, headerPadding)...)
	out = append(append(out, m.Code...), m.Events...)
	m.eachWord(func(word *uint32) { out = binary.LittleEndian.AppendUint32(out, *word) })
	return out, nil
}

var errTruncated = errors.New("compiled code has the wrong size")

// UnmarshalBinary undoes AppendBinary. m shares its code and events with data.
func (m *Module) UnmarshalBinary(data []byte) error {
	var n struct {
		Code, Events, Funcs, Calls, RefSlots, Inlined uint32
		_                                             [headerPadding]byte
	}
	header, err := binary.Decode(data, binary.LittleEndian, &n)
	words := 5*uint64(n.Funcs) + 5*uint64(n.Calls) + uint64(n.RefSlots) + 3*uint64(n.Inlined)
	if err != nil || uint64(len(data)-header) != uint64(n.Code)+uint64(n.Events)+4*words {
		return errTruncated
	}
	data = data[header:]
	*m = Module{
		Code:     data[:n.Code],
		Events:   data[n.Code:][:n.Events],
		Funcs:    make([]Func, n.Funcs),
		Calls:    make([]Call, n.Calls),
		RefSlots: make([]uint32, n.RefSlots),
		Inlined:  make(ssa.Inlinings, n.Inlined),
	}
	data = data[n.Code:][n.Events:]
	m.eachWord(func(word *uint32) {
		*word = binary.LittleEndian.Uint32(data)
		data = data[4:]
	})
	return nil
}

// eachWord visits the fields of the tables that follow the events.
func (m *Module) eachWord(visit func(*uint32)) {
	all := func(words ...*uint32) {
		for _, word := range words {
			visit(word)
		}
	}
	for i := range m.Funcs {
		f := &m.Funcs[i]
		all(&f.Start, &f.FrameSize, &f.Popped, &f.Events, &f.Inlined)
	}
	for i := range m.Calls {
		c := &m.Calls[i]
		all(&c.PC, &c.Handler, &c.Popped, &c.Refs, &c.NumRefs)
	}
	for i := range m.RefSlots {
		visit(&m.RefSlots[i])
	}
	for i := range m.Inlined {
		in := &m.Inlined[i]
		all((*uint32)(&in.Start), &in.Offset, (*uint32)(&in.Call))
	}
}
