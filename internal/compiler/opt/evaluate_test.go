package opt_test

import (
	"encoding/binary"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// An effect is something that a run does which the optimizer must keep, in order.
type effect struct {
	op          ssa.Op
	where, what uint64
}

const (
	memorySize = 64
	maxBlocks  = 60
)

// A machine evaluates scalar IR directly, over one small memory and a few globals.
type machine struct {
	*ssa.Func
	values  []uint64
	memory  [memorySize + 8]byte
	globals [4]uint64
	effects []effect
}

// evaluate returns the effects of calling f, and whether it ended within maxBlocks.
func evaluate(f *ssa.Func, args ...uint64) (_ []effect, ended bool) {
	m := machine{Func: f, values: make([]uint64, len(f.Insts))}
	for i := range m.memory {
		m.memory[i] = byte(i * 0x9d)
	}
	for v, inst := range f.Insts {
		m.values[v] = inst.Imm
		if inst.Op == ssa.Param {
			m.values[v] = args[inst.Imm] & inst.Type.Mask()
		}
	}
	for b, count := f.Entry(), 0; count < maxBlocks; count++ {
		for _, v := range b.Insts {
			if code := m.step(v); code != trap.None {
				return append(m.effects, effect{op: ssa.Trap, what: uint64(code)}), true
			}
		}
		if len(b.Succs) == 0 {
			return m.effects, true
		}
		e := b.Succs[m.successor(b.Terminator())]
		before := slices.Clone(m.values)
		for _, phi := range f.Phis(e.Block) {
			m.values[phi] = before[f.Args(phi)[e.Index]]
		}
		b = e.Block
	}
	return m.effects, false
}

func (m *machine) successor(v ssa.Value) uint32 {
	switch inst := m.Inst(v); inst.Op {
	case ssa.Branch:
		return 1 - uint32(min(m.values[inst.Args[0]], 1))
	case ssa.Switch:
		cases := m.Cases(v)
		return cases[min(m.values[inst.Args[0]], uint64(len(cases)-1))]
	}
	return 0
}

func (m *machine) step(v ssa.Value) (code trap.Code) {
	inst, result := m.Inst(v), &m.values[v]
	var operands [3]uint64
	for i, arg := range m.Args(v)[:min(len(m.Args(v)), len(operands))] {
		operands[i] = m.values[arg]
	}
	x, y := operands[0], operands[1]
	switch inst.Op {
	case ssa.Param, ssa.Phi, ssa.Jump, ssa.Branch, ssa.Switch:
	case ssa.Select:
		*result = operands[2-min(x, 1)]
	case ssa.Load, ssa.LoadS, ssa.Store:
		return m.access(inst, x+inst.Imm, y, result)
	case ssa.GlobalGet:
		*result = m.globals[inst.Index()]
	case ssa.GlobalSet:
		m.globals[inst.Index()] = x
		m.effects = append(m.effects, effect{inst.Op, uint64(inst.Index()), x})
	case ssa.Call: // changes everything
		for i := range m.memory {
			m.memory[i]++
			m.globals[i%len(m.globals)] = uint64(m.memory[i]) + uint64(len(m.effects))
		}
		fallthrough
	case ssa.Return:
		m.effects = append(m.effects, effect{inst.Op, y, x})
	case ssa.TrapIf:
		return trap.Code(uint64(inst.TrapCode()) * min(x, 1))
	case ssa.Bound:
		*result = x
		if x >= y {
			return inst.TrapCode()
		}
	case ssa.Trap:
		return inst.TrapCode()
	default:
		*result, code = numeric.Scalar(inst.Op, inst.Shape, x, y)
	}
	return code
}

func (m *machine) access(inst *ssa.Inst, address, stored uint64, loaded *uint64) trap.Code {
	if address+uint64(inst.Shape.Size()) > memorySize {
		return trap.MemoryOutOfBounds
	}
	word, mask := binary.LittleEndian.Uint64(m.memory[address:]), inst.Shape.Mask()
	switch inst.Op {
	case ssa.Load:
		*loaded = word & mask
	case ssa.LoadS:
		*loaded = uint64(inst.Shape.Signed(word)) & inst.Type.Mask()
	default:
		binary.LittleEndian.PutUint64(m.memory[address:], word&^mask|stored&mask)
		m.effects = append(m.effects, effect{inst.Op, address, stored & mask})
	}
	return trap.None
}
