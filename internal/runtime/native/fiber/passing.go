package fiber

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A passing says where the calling convention puts each slot of a signature.
type passing struct {
	// simple says that slot i is in control.integers[i], in both directions. There are no places then.
	simple          bool
	params, results []place
	area, popped    uint32
}

// A place holds one slot.
type place struct {
	onStack bool
	offset  uint32 // in the area of stack arguments, or else a register
	mask    uint64 // the bits that count: a register may hold anything above a float
}

// A scalarPassing is the passing of up to store.MaxScalars numbers and one result, which
// always fit in registers.
type scalarPassing struct {
	// scattered says that there are several parameters, and a float among them. Else
	// they are the integer registers, or the one float that every switch carries.
	scattered, floatParam, floatResult bool
	params                             [store.MaxScalars]register
}

func scalarPassingOf(t *canon.Type) scalarPassing {
	p := scalarPassing{floatParam: !fitIntegers(t.Params), floatResult: !fitIntegers(t.Results)}
	p.scattered = p.floatParam && len(t.Params) > 1
	placer := newPlacer()
	for i := range p.params {
		p.params[i] = noRegister
		if i < len(t.Params) {
			typ := ssaType(t.Params[i])
			index, _ := placer.Next(typ)
			p.params[i] = registerOf(typ, index)
		}
	}
	return p
}

func newPlacer() callconv.Placer { return callconv.Placer{Integers: integerArgs, Vectors: vectorArgs} }

// registerOf takes the number of a register among those that hold values of type t.
func registerOf(t ssa.Type, index uint32) register {
	if callconv.IsVector(t) {
		return vectorRegister(2 * index)
	}
	return integerRegister(index)
}

func passingOf(t *canon.Type) passing {
	params, paramBytes := placesOf(t.Params)
	results, resultBytes := placesOf(t.Results)
	area, popped := callconv.Area(paramBytes, resultBytes, alignsStack)
	for i := range results {
		if results[i].onStack {
			results[i].offset += popped
		}
	}
	return passing{params: params, results: results, area: area, popped: popped}
}

// placesOf returns a place for each slot of a list of values, and what those take of the stack.
func placesOf(types []canon.ValType) (places []place, stackBytes uint32) {
	placer := newPlacer()
	for _, t := range types {
		typ := ssaType(t)
		index, inRegister := placer.Next(typ)
		p := place{onStack: !inRegister, offset: index, mask: ^uint64(0)}
		if inRegister {
			p.offset = uint32(registerOf(typ, index))
		}
		if typ.Size() == 4 {
			p.mask = typ.Mask()
		}
		places = append(places, p)
		if typ == ssa.V128 {
			p.offset += word
			places = append(places, p)
		}
	}
	return places, placer.StackBytes
}

func isSimple(t *canon.Type) bool { return fitIntegers(t.Params) && fitIntegers(t.Results) }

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
	if !isSimple(f.Type) {
		c.passing = passingOf(f.Type)
	}
	i := int(ref / layout.RecordSize)
	m.callees = container.Extended(m.callees, i+1)
	m.callees[i] = c
	return c
}

func ssaType(t canon.ValType) ssa.Type {
	if t.IsRef() {
		return ssa.Ref
	}
	return ssa.TypeOf(t.ValType, nil)
}

func fitIntegers(types []canon.ValType) bool {
	for _, t := range types {
		if callconv.IsVector(ssaType(t)) {
			return false
		}
	}
	return len(types) <= integerArgs
}

// slot returns the word for p, given where the area of stack arguments starts.
func (m *Machine) slot(p place, area uintptr) *uint64 {
	if p.onStack {
		return m.word(area + uintptr(p.offset))
	}
	return m.at(register(p.offset))
}

// pass puts slots where the guest expects them.
func (m *Machine) pass(slots []uint64, simple bool, places []place, area uintptr) {
	if simple {
		c := m.control
		for i, x := range slots { //nolint:staticcheck // copy is slower for a word or two
			c.integers[i] = x
		}
	}
	for i, p := range places {
		*m.slot(p, area) = slots[i] & p.mask
	}
}

// fetch undoes pass.
func (m *Machine) fetch(slots []uint64, simple bool, places []place, area uintptr) {
	if simple {
		c := m.control
		for i := range slots {
			slots[i] = c.integers[i]
		}
	}
	for i, p := range places {
		slots[i] = *m.slot(p, area) & p.mask
	}
}
