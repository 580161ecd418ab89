package lower

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/trap"
)

// isOrdinary reports whether every access beyond a memory's end can fault by itself:
// the runtime maps it by whole pages and, unless code is checked, reserves what an
// i32 address and an offset can reach.
func (m *Module) isOrdinary(memory uint32) bool {
	t := &m.MemoryTypes[memory]
	return !t.Is64 && t.PageShift() == 16
}

// isPlainAccess reports whether a load or store needs no lowering.
func (l *Lowerer) isPlainAccess(inst *ir.Inst) bool {
	return inst.Space() == ir.FirstMemory && inst.Imm <= math.MaxInt32 && l.module.isOrdinary(0)
}

func (l *Lowerer) memoryData(memory uint32) ir.Value {
	return l.fixed(ir.I64, l.module.layout.Memory(memory)+layout.MemoryData)
}

func (l *Lowerer) memoryLength(memory uint32) ir.Value {
	space := ir.SpaceRuntime
	if l.module.MemoryTypes[memory].Shared {
		space = ir.SpaceVolatile
	}
	return l.Load(ir.I64, space, l.fixed(ir.I64, l.module.layout.Memory(memory)+layout.MemoryLength), 0)
}

func (l *Lowerer) access(v ir.Value, inst ir.Inst) ir.Value {
	size := uint64(inst.Shape.Size())
	if inst.Op.Has(ir.Atomic) && size > 1 {
		end := l.BinaryConst(ir.Add, inst.Args[0], inst.Imm&(size-1))
		l.TrapIf(l.BinaryConst(ir.Ne, l.BinaryConst(ir.And, end, size-1), 0), trap.UnalignedAtomic)
	}
	if inst.Op == ir.AtomicWait || inst.Op == ir.AtomicNotify {
		address := l.BinaryConst(ir.Add, l.wide(inst.Args[0]), inst.Imm)
		l.TrapIf(l.BinaryConst(ir.LtU, address, inst.Imm), trap.MemoryOutOfBounds)
		inst.Args[0], inst.Imm = address, 0
		return l.perform(inst, inst.Args[:inst.Op.Info().Arity]...)
	}
	l.locate(&inst)
	*l.Inst(v) = inst
	l.Keep(v)
	return v
}

// locate rewrites the address of an access so that it is safe to perform.
func (l *Lowerer) locate(inst *ir.Inst) {
	memory, address := inst.Space().Memory(), inst.Args[0]
	leftToCheckBounds := memory == 0 && inst.Imm <= math.MaxInt32
	if !l.module.isOrdinary(memory) || l.module.layout.HasChecks() && !leftToCheckBounds {
		address = l.checkAccess(memory, l.wide(address), inst.Imm, uint64(inst.Shape.Size()))
	}
	if inst.Imm > math.MaxInt32 {
		address, inst.Imm = l.BinaryConst(ir.Add, l.wide(address), inst.Imm), 0
	}
	if memory != 0 {
		address = l.Binary(ir.Add, l.memoryData(memory), l.wide(address))
		inst.Aux = ir.SpaceAux(ir.SpaceLinear)
	}
	inst.Args[0] = address
}

// checkAccess returns address if size bytes at the given offset from it are in the
// memory. If not it traps, or returns an address at which the access does.
func (l *Lowerer) checkAccess(memory uint32, address ir.Value, offset, size uint64) ir.Value {
	if t := &l.module.MemoryTypes[memory]; t.PageShift() == 16 && !t.Shared && offset <= layout.MemoryGuard-size && !l.module.layout.HasChecks() {
		// Whole pages are mapped and a guard follows, so the access faults if it
		// starts at the end. Another thread could move that end, though.
		length := l.memoryLength(memory)
		return l.Select(l.Binary(ir.LtU, address, length), address, length)
	}
	last, carry := bits.Add64(offset, size-1, 0)
	if carry != 0 {
		last = math.MaxUint64
	}
	length, t := l.memoryLength(memory), &l.module.MemoryTypes[memory]
	if last>>t.PageShift() >= t.Min {
		l.TrapIf(l.BinaryConst(ir.LeU, length, last), trap.MemoryOutOfBounds)
	}
	return l.bound(address, l.BinaryConst(ir.Sub, length, last), trap.MemoryOutOfBounds)
}

func (l *Lowerer) memory(v ir.Value, inst ir.Inst) ir.Value {
	switch inst.Op {
	case ir.MemorySize:
		pages := l.BinaryConst(ir.ShrU, l.memoryLength(inst.Index()), uint64(l.module.MemoryTypes[inst.Index()].PageShift()))
		return l.narrow(pages, inst.Type)
	case ir.MemoryCopy:
		l.copyMemory(inst.Index(), uint32(inst.Imm), inst.Args[0], inst.Args[1], inst.Args[2])
	case ir.MemoryFill:
		l.fillMemory(inst.Index(), inst.Args[0], inst.Args[1], inst.Args[2])
	default:
		return l.perform(inst, l.Args(v)...)
	}
	return ir.None
}

// checkedAddress returns the host address of count bytes of a memory.
func (l *Lowerer) checkedAddress(memory uint32, start, count ir.Value) ir.Value {
	l.checkRange(start, count, l.memoryLength(memory), trap.MemoryOutOfBounds)
	return l.Binary(ir.Add, l.memoryData(memory), l.wide(start))
}

// A copy or fill of a constant size up to this is done in line.
const maxInlineChunks, maxInlineBytes = 8, 8 * 16

// chunks returns the shape and the offsets of accesses that cover size bytes, the
// last bytes first: if that one is in bounds, all are. They may overlap.
func chunks(size uint64) (shape ir.Type, offsets [maxInlineChunks]uint64, n int) {
	shape = [...]ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.V128}[min(bits.Len64(size)-1, 4)]
	step := uint64(shape.Size())
	offsets[0], n = size-step, 1
	for offset := uint64(0); offset+step < size; offset += step {
		offsets[n], n = offset, n+1
	}
	return shape, offsets, n
}

// holderOf returns the type of the values that hold a shape.
func holderOf(shape ir.Type) ir.Type {
	if shape == ir.I8 || shape == ir.I16 {
		return ir.I32
	}
	return shape
}

func (l *Lowerer) emitAccess(inst ir.Inst) ir.Value {
	l.locate(&inst)
	return l.Emit(inst)
}

func (l *Lowerer) copyMemory(to, from uint32, destination, source, count ir.Value) {
	size, ok := l.Scalar(count)
	if !ok || size == 0 || size > maxInlineBytes {
		l.helper(object.HelperMove, l.checkedAddress(to, destination, count), l.checkedAddress(from, source, count), l.wide(count))
		return
	}
	shape, offsets, n := chunks(size)
	var values [maxInlineChunks]ir.Value
	for i, offset := range offsets[:n] {
		values[i] = l.emitAccess(ir.Inst{Op: ir.Load, Type: holderOf(shape), Shape: shape, Aux: ir.SpaceAux(ir.MemorySpace(from)), Imm: offset, Args: [3]ir.Value{source}})
	}
	for i, offset := range offsets[:n] {
		l.emitAccess(ir.Inst{Op: ir.Store, Shape: shape, Aux: ir.SpaceAux(ir.MemorySpace(to)), Imm: offset, Args: [3]ir.Value{destination, values[i]}})
	}
}

func (l *Lowerer) fillMemory(memory uint32, destination, value, count ir.Value) {
	size, ok := l.Scalar(count)
	if !ok || size == 0 || size > maxInlineBytes {
		l.helper(object.HelperFill, l.checkedAddress(memory, destination, count), l.wide(count), l.splat(ir.I8, value))
		return
	}
	shape, offsets, n := chunks(size)
	if shape == ir.V128 {
		value = l.splat(ir.I8, value)
	} else {
		value = l.BinaryConst(ir.Mul, l.wide(l.BinaryConst(ir.And, value, 0xff)), 0x0101010101010101)
	}
	for _, offset := range offsets[:n] {
		l.emitAccess(ir.Inst{Op: ir.Store, Shape: shape, Aux: ir.SpaceAux(ir.MemorySpace(memory)), Imm: offset, Args: [3]ir.Value{destination, value}})
	}
}

var lanesOf = [ir.NumTypes]ir.Type{
	ir.I8: ir.I8x16, ir.I16: ir.I16x8, ir.I32: ir.I32x4, ir.I64: ir.I64x2, ir.F32: ir.F32x4, ir.F64: ir.F64x2,
}

// splat returns a vector that repeats x, stored as shape.
func (l *Lowerer) splat(shape ir.Type, x ir.Value) ir.Value {
	switch shape {
	case ir.V128:
		return x
	case ir.Ref:
		shape, x = ir.I32, l.bitsOf(x)
	}
	return l.Emit(ir.Inst{Op: ir.Splat, Type: ir.V128, Shape: lanesOf[shape], Args: [3]ir.Value{x}})
}

func (l *Lowerer) helper(symbol object.Symbol, args ...ir.Value) {
	l.EmitList(ir.Inst{Op: ir.Call, Aux: ir.IndexAux(symbol)}, args...)
}
