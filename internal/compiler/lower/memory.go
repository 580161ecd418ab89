package lower

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access is kept within its memory in one of four ways:
//
//   - An ordinary memory needs no code. The runtime reserves all that a 32-bit address and an
//     offset can reach, and an access beyond the end faults.
//   - An unshared 64-bit memory of whole pages is followed by a guard. The address is clamped to
//     the memory's length, where the access faults.
//   - In checked and in unguarded code, the accesses to an ordinary memory 0 are left to CheckBounds.
//   - Any other access is compared with the memory's length.
//
// The back ends add the base of memory 0 themselves. For other memories it is added here.

// standardPageShift is that of the usual page of 64 KiB, a multiple of every host's page size.
const standardPageShift = 16

// isOrdinary reports whether a memory has 32-bit addresses and standard pages.
func (m *Module) isOrdinary(memory uint32) bool {
	t := &m.MemoryTypes[memory]
	return !t.Is64 && t.PageShift() == standardPageShift
}

// isNativeAccess reports whether a load or store needs no lowering.
func (l *Lowerer) isNativeAccess(inst *ssa.Inst) bool {
	return inst.Space() == ssa.FirstMemory && inst.Imm <= math.MaxInt32 && l.module.isOrdinary(0)
}

// memoryData returns the host address of a memory's first byte.
func (l *Lowerer) memoryData(memory uint32) ssa.Value {
	field := l.module.layout.Memory(memory) + layout.MemoryData
	if l.module.layout.Unguarded {
		return l.storeBase(uint64(field))
	}
	return l.fixed(ssa.I64, field)
}

// memoryLength returns a memory's current length in bytes.
func (l *Lowerer) memoryLength(memory uint32) ssa.Value {
	return l.module.emitLength(&l.Builder, memory)
}

func (m *Module) emitLength(b *ssa.Builder, memory uint32) ssa.Value {
	space := ssa.SpaceRuntime
	if m.MemoryTypes[memory].Shared {
		space = ssa.SpaceVolatile
	}
	cell := b.Load(ssa.I64, ssa.SpaceFixed, b.Context(), uint64(m.layout.Memory(memory)+layout.MemoryLength))
	return b.Load(ssa.I64, space, cell, 0)
}

// HasPlainMemory reports whether memory 0 is an ordinary one that no other thread can use.
func (m *Module) HasPlainMemory() bool {
	return len(m.MemoryTypes) > 0 && m.isOrdinary(0) && !m.MemoryTypes[0].Shared
}

// EmitLength emits the current length of memory 0 in bytes.
func (m *Module) EmitLength(b *ssa.Builder) ssa.Value { return m.emitLength(b, 0) }

// MinLength returns the least that it can be, for an ordinary memory.
func (m *Module) MinLength() uint64 { return m.MemoryTypes[0].Min << standardPageShift }

// access lowers an instruction that has an address.
func (l *Lowerer) access(v ssa.Value, inst ssa.Inst) ssa.Value {
	if inst.Op.Has(ssa.Atomic) {
		l.checkAlignment(&inst)
	}
	if inst.Op.Class() == ssa.ClassSync {
		return l.waitOrNotify(inst)
	}
	l.locate(&inst)
	l.Change(v, inst)
	return v
}

func (l *Lowerer) checkAlignment(access *ssa.Inst) {
	size := uint64(access.Shape.Size())
	if size <= 1 {
		return
	}
	sum := l.BinaryConst(ssa.Add, access.Args[0], access.Imm&(size-1))
	lowBits := l.BinaryConst(ssa.And, sum, size-1)
	l.TrapIf(l.BinaryConst(ssa.Ne, lowBits, 0), trap.UnalignedAtomic)
}

// waitOrNotify adds the offset to the address, and leaves the rest to Go, which checks the bounds.
func (l *Lowerer) waitOrNotify(inst ssa.Inst) ssa.Value {
	address := l.BinaryConst(ssa.Add, l.wide(inst.Args[0]), inst.Imm)
	wrapped := l.BinaryConst(ssa.LtU, address, inst.Imm)
	l.TrapIf(wrapped, trap.MemoryOutOfBounds)
	inst.Args[0] = address
	inst.Imm = 0
	return l.perform(inst, inst.Args[:inst.Op.Info().Arity]...)
}

// locate rewrites the address of an access so that it is safe to perform.
func (l *Lowerer) locate(inst *ssa.Inst) {
	memory := inst.Space().Memory()
	address := inst.Args[0]
	if l.needsCheckNow(memory, inst.Imm) {
		address = l.checkAccess(memory, l.wide(address), inst.Imm, uint64(inst.Shape.Size()))
	}
	if inst.Imm > math.MaxInt32 {
		address = l.BinaryConst(ssa.Add, l.wide(address), inst.Imm)
		inst.Imm = 0
	}
	if memory != 0 {
		base := l.memoryData(memory)
		address = l.Binary(ssa.Add, base, l.wide(address))
		inst.Aux = ssa.SpaceAux(ssa.SpaceLinear)
	}
	inst.Args[0] = address
}

// needsCheckNow reports whether an access can be left neither to a fault nor to CheckBounds.
func (l *Lowerer) needsCheckNow(memory uint32, offset uint64) bool {
	if !l.module.isOrdinary(memory) {
		return true
	}
	leftToCheckBounds := memory == 0 && offset <= math.MaxInt32
	return l.module.layout.HasChecks() && !leftToCheckBounds
}

// checkAccess returns address if size bytes at the given offset from it are in the
// memory. If not it traps, or returns an address at which the access does.
func (l *Lowerer) checkAccess(memory uint32, address ssa.Value, offset, size uint64) ssa.Value {
	t := &l.module.MemoryTypes[memory]
	length := l.memoryLength(memory)
	// Another thread could grow a shared memory, and an access at its old end would then succeed.
	endFaults := t.PageShift() == standardPageShift && !t.Shared && !l.module.layout.HasChecks()
	if endFaults && offset <= layout.MemoryGuard-size {
		return l.Select(l.Binary(ssa.LtU, address, length), address, length)
	}
	last, carry := bits.Add64(offset, size-1, 0) // the distance from address to the last byte
	if carry != 0 {
		last = math.MaxUint64
	}
	if last>>t.PageShift() >= t.Min {
		// The memory may be so short that length-last would wrap.
		l.TrapIf(l.BinaryConst(ssa.LeU, length, last), trap.MemoryOutOfBounds)
	}
	return l.bound(address, l.BinaryConst(ssa.Sub, length, last), trap.MemoryOutOfBounds)
}

// memory lowers an operation on a memory as a whole, or on a range of one.
func (l *Lowerer) memory(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.MemorySize:
		pageShift := uint64(l.module.MemoryTypes[inst.Index()].PageShift())
		pages := l.BinaryConst(ssa.ShrU, l.memoryLength(inst.Index()), pageShift)
		return l.narrow(pages, inst.Type)
	case ssa.MemoryCopy:
		l.copyMemory(inst.Index(), uint32(inst.Imm), inst.Args[0], inst.Args[1], inst.Args[2])
	case ssa.MemoryFill:
		l.fillMemory(inst.Index(), inst.Args[0], inst.Args[1], inst.Args[2])
	default:
		return l.perform(inst, l.Args(v)...)
	}
	return ssa.None
}
