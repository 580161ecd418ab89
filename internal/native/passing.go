package native

import (
	"github.com/tamarack/tamarack/internal/container"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/canon"
)

// A passing says where the calling convention puts each slot of a signature.
type passing struct {
	// simple says that slot i is in control.integers[i], in both directions.
	simple          bool
	params, results []place
	area, popped    uint32
}

// A place holds one slot.
type place struct {
	kind  placeKind
	index uint32
	mask  uint64 // the bits that count: a register may hold anything above a float
}

type placeKind uint8

const (
	inInteger placeKind = iota
	inVector            // index counts halves
	onStack             // index is a byte offset in the area
)

// A callee is a function that is called from Go, or is in Go.
type callee struct {
	passing
	f     *store.Func
	slots int // enough for its arguments, and for its results
}

func (m *Machine) calleeOf(ref uint32) *callee {
	if i := ref / layout.RecordSize; uint(i) < uint(len(m.callees)) && m.callees[i] != nil {
		return m.callees[i]
	}
	return m.newCallee(ref)
}

func (m *Machine) newCallee(ref uint32) *callee {
	f := m.store.Func(ref)
	c := &callee{passing: passing{simple: true}, f: f, slots: max(f.ParamSlots, f.ResultSlots)}
	if !fitIntegers(f.Type.Params) || !fitIntegers(f.Type.Results) {
		var locs mach.Passing
		params, results := irTypes(f.Type.Params), irTypes(f.Type.Results)
		Target.Convention.Assign(&locs, params, results, mach.Outgoing)
		c.passing = passing{params: places(params, locs.Params), results: places(results, locs.Results), area: locs.Area, popped: locs.Popped}
	}
	i := int(ref / layout.RecordSize)
	m.callees = container.Extended(m.callees, i+1)
	m.callees[i] = c
	return c
}

func irType(t canon.ValType) ir.Type {
	if t.IsRef() {
		return ir.Ref
	}
	return ir.TypeOf(t.ValType, nil)
}

func fitIntegers(types []canon.ValType) bool {
	for _, t := range types {
		if mach.ClassOf(irType(t)) != mach.Integer {
			return false
		}
	}
	return len(types) <= integerArgs
}

func irTypes(types []canon.ValType) (out []ir.Type) {
	for _, t := range types {
		out = append(out, irType(t))
	}
	return out
}

func places(types []ir.Type, locs []mach.Loc) (out []place) {
	var used [mach.NumClasses]uint32
	for i, t := range types {
		first, step := place{kind: onStack, index: locs[i].Index(), mask: ^uint64(0)}, uint32(word)
		if t.Size() == 4 {
			first.mask = t.Mask()
		}
		if class := mach.ClassOf(t); locs[i].IsReg() {
			first.kind, first.index, step = inInteger, used[class], 1
			if used[class]++; class == mach.Vector {
				first.kind, first.index = inVector, 2*first.index
			}
		}
		if out = append(out, first); t == ir.V128 {
			out = append(out, place{first.kind, first.index + step, first.mask})
		}
	}
	return out
}

// at returns the word for p, given where the area of stack arguments starts.
func (m *Machine) at(p place, area uintptr) *uint64 {
	switch p.kind {
	case inInteger:
		return &m.integers[p.index]
	case inVector:
		return &m.vectors[p.index/2][p.index%2]
	}
	return m.word(area + uintptr(p.index))
}

func (m *Machine) scatter(slots []uint64, places []place, area uintptr) {
	for i, p := range places {
		*m.at(p, area) = slots[i]
	}
}

func (m *Machine) gather(slots []uint64, places []place, area uintptr) {
	for i, p := range places {
		slots[i] = *m.at(p, area) & p.mask
	}
}
