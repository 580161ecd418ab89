package lower

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// isOrdinary reports whether every access beyond a memory's end can fault by itself:
// the runtime maps it by whole pages and, unless code is checked, reserves what an
// i32 address and an offset can reach.
func (m *Module) isOrdinary(memory uint32) bool {
	t := &m.MemoryTypes[memory]
	return !t.Is64 && t.PageShift() == 16
}

// isPlainAccess reports whether a load or store needs no lowering.
func (l *Lowerer) isPlainAccess(inst *ssa.Inst) bool {
	return inst.Space() == ssa.FirstMemory && inst.Imm <= math.MaxInt32 && l.module.isOrdinary(0)
}

func (l *Lowerer) memoryData(memory uint32) ssa.Value {
	return l.fixed(ssa.I64, l.module.layout.Memory(memory)+layout.MemoryData)
}

func (l *Lowerer) memoryLength(memory uint32) ssa.Value {
	space := ssa.SpaceRuntime
	if l.module.MemoryTypes[memory].Shared {
		space = ssa.SpaceVolatile
	}
	return l.Load(ssa.I64, space, l.fixed(ssa.I64, l.module.layout.Memory(memory)+layout.MemoryLength), 0)
}

func (l *Lowerer) access(v ssa.Value, inst ssa.Inst) ssa.Value {
	size := uint64(inst.Shape.Size())
	if inst.Op.Has(ssa.Atomic) && size > 1 {
		end := l.BinaryConst(ssa.Add, inst.Args[0], inst.Imm&(size-1))
		l.TrapIf(l.BinaryConst(ssa.Ne, l.BinaryConst(ssa.And, end, size-1), 0), trap.UnalignedAtomic)
	}
	if inst.Op == ssa.AtomicWait || inst.Op == ssa.AtomicNotify {
		address := l.BinaryConst(ssa.Add, l.wide(inst.Args[0]), inst.Imm)
		l.TrapIf(l.BinaryConst(ssa.LtU, address, inst.Imm), trap.MemoryOutOfBounds)
		inst.Args[0], inst.Imm = address, 0
		return l.perform(inst, inst.Args[:inst.Op.Info().Arity]...)
	}
	l.locate(&inst)
	*l.Inst(v) = inst
	l.Keep(v)
	return v
}

// locate rewrites the address of an access so that it is safe to perform.
func (l *Lowerer) locate(inst *ssa.Inst) {
	memory, address := inst.Space().Memory(), inst.Args[0]
	leftToCheckBounds := memory == 0 && inst.Imm <= math.MaxInt32
	if !l.module.isOrdinary(memory) || l.module.layout.HasChecks() && !leftToCheckBounds {
		address = l.checkAccess(memory, l.wide(address), inst.Imm, uint64(inst.Shape.Size()))
	}
	if inst.Imm > math.MaxInt32 {
		address, inst.Imm = l.BinaryConst(ssa.Add, l.wide(address), inst.Imm), 0
	}
	if memory != 0 {
		address = l.Binary(ssa.Add, l.memoryData(memory), l.wide(address))
		inst.Aux = ssa.SpaceAux(ssa.SpaceLinear)
	}
	inst.Args[0] = address
}

// checkAccess returns address if size bytes at the given offset from it are in the
// memory. If not it traps, or returns an address at which the access does.
func (l *Lowerer) checkAccess(memory uint32, address ssa.Value, offset, size uint64) ssa.Value {
	if t := &l.module.MemoryTypes[memory]; t.PageShift() == 16 && !t.Shared && offset <= layout.MemoryGuard-size && !l.module.layout.HasChecks() {
		// Whole pages are mapped and a guard follows, so the access faults if it
		// starts at the end. Another thread could move that end, though.
		length := l.memoryLength(memory)
		return l.Select(l.Binary(ssa.LtU, address, length), address, length)
	}
	last, carry := bits.Add64(offset, size-1, 0)
	if carry != 0 {
		last = math.MaxUint64
	}
	length, t := l.memoryLength(memory), &l.module.MemoryTypes[memory]
	if last>>t.PageShift() >= t.Min {
		l.TrapIf(l.BinaryConst(ssa.LeU, length, last), trap.MemoryOutOfBounds)
	}
	return l.bound(address, l.BinaryConst(ssa.Sub, length, last), trap.MemoryOutOfBounds)
}

func (l *Lowerer) memory(v ssa.Value, inst ssa.Inst) ssa.Value {
	switch inst.Op {
	case ssa.MemorySize:
		pages := l.BinaryConst(ssa.ShrU, l.memoryLength(inst.Index()), uint64(l.module.MemoryTypes[inst.Index()].PageShift()))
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

// checkedAddress returns the host address of count bytes of a memory.
func (l *Lowerer) checkedAddress(memory uint32, start, count ssa.Value) ssa.Value {
	l.checkRange(start, count, l.memoryLength(memory), trap.MemoryOutOfBounds)
	return l.Binary(ssa.Add, l.memoryData(memory), l.wide(start))
}

// A copy or fill of a constant size up to this is done in line.
const maxInlineChunks, maxInlineBytes = 8, 8 * 16

// chunks returns the shape and the offsets of accesses that cover size bytes, the
// last bytes first: if that one is in bounds, all are. They may overlap.
func chunks(size uint64) (shape ssa.Type, offsets [maxInlineChunks]uint64, n int) {
	shape = [...]ssa.Type{ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.V128}[min(bits.Len64(size)-1, 4)]
	step := uint64(shape.Size())
	offsets[0], n = size-step, 1
	for offset := uint64(0); offset+step < size; offset += step {
		offsets[n], n = offset, n+1
	}
	return shape, offsets, n
}

// holderOf returns the type of the values that hold a shape.
func holderOf(shape ssa.Type) ssa.Type {
	if shape == ssa.I8 || shape == ssa.I16 {
		return ssa.I32
	}
	return shape
}

func (l *Lowerer) emitAccess(inst ssa.Inst) ssa.Value {
	l.locate(&inst)
	return l.Emit(inst)
}

func (l *Lowerer) copyMemory(to, from uint32, destination, source, count ssa.Value) {
	size, ok := l.Scalar(count)
	if !ok || size == 0 || size > maxInlineBytes {
		l.helper(machcode.HelperMove, l.checkedAddress(to, destination, count), l.checkedAddress(from, source, count), l.wide(count))
		return
	}
	shape, offsets, n := chunks(size)
	var values [maxInlineChunks]ssa.Value
	for i, offset := range offsets[:n] {
		values[i] = l.emitAccess(ssa.Inst{Op: ssa.Load, Type: holderOf(shape), Shape: shape, Aux: ssa.SpaceAux(ssa.MemorySpace(from)), Imm: offset, Args: [3]ssa.Value{source}})
	}
	for i, offset := range offsets[:n] {
		l.emitAccess(ssa.Inst{Op: ssa.Store, Shape: shape, Aux: ssa.SpaceAux(ssa.MemorySpace(to)), Imm: offset, Args: [3]ssa.Value{destination, values[i]}})
	}
}

func (l *Lowerer) fillMemory(memory uint32, destination, value, count ssa.Value) {
	size, ok := l.Scalar(count)
	if !ok || size == 0 || size > maxInlineBytes {
		l.helper(machcode.HelperFill, l.checkedAddress(memory, destination, count), l.wide(count), l.splat(ssa.I8, value))
		return
	}
	shape, offsets, n := chunks(size)
	if shape == ssa.V128 {
		value = l.splat(ssa.I8, value)
	} else {
		value = l.BinaryConst(ssa.Mul, l.wide(l.BinaryConst(ssa.And, value, 0xff)), 0x0101010101010101)
	}
	for _, offset := range offsets[:n] {
		l.emitAccess(ssa.Inst{Op: ssa.Store, Shape: shape, Aux: ssa.SpaceAux(ssa.MemorySpace(memory)), Imm: offset, Args: [3]ssa.Value{destination, value}})
	}
}

var lanesOf = [ssa.NumTypes]ssa.Type{
	ssa.I8: ssa.I8x16, ssa.I16: ssa.I16x8, ssa.I32: ssa.I32x4, ssa.I64: ssa.I64x2, ssa.F32: ssa.F32x4, ssa.F64: ssa.F64x2,
}

// splat returns a vector that repeats x, stored as shape.
func (l *Lowerer) splat(shape ssa.Type, x ssa.Value) ssa.Value {
	switch shape {
	case ssa.V128:
		return x
	case ssa.Ref:
		shape, x = ssa.I32, l.bitsOf(x)
	}
	return l.Emit(ssa.Inst{Op: ssa.Splat, Type: ssa.V128, Shape: lanesOf[shape], Args: [3]ssa.Value{x}})
}

func (l *Lowerer) helper(symbol machcode.Symbol, args ...ssa.Value) {
	l.EmitList(ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(symbol)}, args...)
}
