package interp

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/runtime/interp/atomics"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// fence implements atomic.fence. Go has no fence, but it puts all atomic operations in one order,
// so updating any variable will do.
var fence atomic.Uint32

// access does any load, store or read-modify-write on a memory. The slots hold the address and the
// other operands, and receive the result.
func access(memory []byte, in *instr, site *site, slots []uint64) error {
	size, length := uint64(in.shape.Size()), uint64(len(memory))
	address := slots[0] + site.imm
	if in.op.Has(ssa.Atomic) && address%size != 0 {
		return trap.UnalignedAtomic
	}
	wrapped := address < site.imm
	if wrapped || address > length || size > length-address {
		return trap.MemoryOutOfBounds
	}
	var buffer [16]byte
	cell := memory[address:][:size]
	switch in.op {
	case ssa.Load, ssa.LoadS:
		copy(buffer[:], cell)
		slots[0] = binary.LittleEndian.Uint64(buffer[:])
		slots[1] = binary.LittleEndian.Uint64(buffer[8:])
		if in.op == ssa.LoadS {
			slots[0] = uint64(numeric.SignExtend(slots[0], 8*size)) & site.result.Mask()
		}
	case ssa.Store:
		binary.LittleEndian.PutUint64(buffer[:], slots[1])
		if size > 8 {
			binary.LittleEndian.PutUint64(buffer[8:], slots[2])
		}
		copy(cell, buffer[:])
	case ssa.AtomicLoad:
		slots[0] = atomics.Load(cell)
	default:
		slots[0] = atomics.Update(cell, func(old uint64) uint64 { return modify(in, old, slots[1:]) })
	}
	return nil
}

// modify returns what an atomic operation replaces old with.
func modify(in *instr, old uint64, operands []uint64) uint64 {
	x := operands[0]
	switch in.op {
	case ssa.AtomicAdd:
		return old + x
	case ssa.AtomicSub:
		return old - x
	case ssa.AtomicAnd:
		return old & x
	case ssa.AtomicOr:
		return old | x
	case ssa.AtomicXor:
		return old ^ x
	case ssa.AtomicCmpxchg:
		if old == x&in.shape.Mask() {
			return operands[1]
		}
		return old
	default: // a store or an exchange
		return x
	}
}
