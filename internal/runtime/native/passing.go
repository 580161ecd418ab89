package native

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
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
	var used registerCounter
	for i := range p.params {
		if p.params[i] = noRegister; i < len(t.Params) {
			p.params[i] = used.next(irType(t.Params[i]))
		}
	}
	return p
}

// A registerCounter hands out the registers of each class in order.
type registerCounter [mach.NumClasses]uint32

func (used *registerCounter) next(t ssa.Type) register {
	class := mach.ClassOf(t)
	i := used[class]
	if used[class]++; class == mach.Vector {
		return vectorRegister(2 * i)
	}
	return integerRegister(i)
}

func passingOf(t *canon.Type) passing {
	var locs mach.Passing
	params, results := irTypes(t.Params), irTypes(t.Results)
	Target.Convention.Assign(&locs, params, results, mach.Outgoing)
	return passing{false, places(params, locs.Params), places(results, locs.Results), locs.Area, locs.Popped}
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

func irType(t canon.ValType) ssa.Type {
	if t.IsRef() {
		return ssa.Ref
	}
	return ssa.TypeOf(t.ValType, nil)
}

func fitIntegers(types []canon.ValType) bool {
	for _, t := range types {
		if mach.ClassOf(irType(t)) != mach.Integer {
			return false
		}
	}
	return len(types) <= integerArgs
}

func irTypes(types []canon.ValType) (out []ssa.Type) {
	for _, t := range types {
		out = append(out, irType(t))
	}
	return out
}

func places(types []ssa.Type, locs []mach.Loc) (out []place) {
	var used registerCounter
	for i, t := range types {
		first := place{onStack: !locs[i].IsReg(), offset: locs[i].Index(), mask: ^uint64(0)}
		if t.Size() == 4 {
			first.mask = t.Mask()
		}
		if !first.onStack {
			first.offset = uint32(used.next(t))
		}
		if out = append(out, first); t == ssa.V128 {
			out = append(out, place{first.onStack, first.offset + word, first.mask})
		}
	}
	return out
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
	if c := m.control; simple {
		for i, x := range slots { //nolint:staticcheck // copy is slower for a word or two
			c.integers[i] = x
		}
	}
	for i, p := range places {
		*m.slot(p, area) = slots[i]
	}
}

// fetch undoes pass.
func (m *Machine) fetch(slots []uint64, simple bool, places []place, area uintptr) {
	if c := m.control; simple {
		for i := range slots {
			slots[i] = c.integers[i]
		}
	}
	for i, p := range places {
		slots[i] = *m.slot(p, area) & p.mask
	}
}
