package lower

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A copy or fill of a small constant size is done in line, by a few accesses called chunks.
// Any other checks its ranges and calls a helper.
const (
	maxInlineChunks = 8
	maxInlineBytes  = maxInlineChunks * 16
)

// inlineSize returns the size of a copy or fill, if it is to be done in line.
func (l *Lowerer) inlineSize(count ssa.Value) (size uint64, ok bool) {
	size, ok = l.Scalar(count)
	return size, ok && size > 0 && size <= maxInlineBytes
}

// chunkShapes are by the logarithm of their size.
var chunkShapes = [...]ssa.Type{ssa.I8, ssa.I16, ssa.I32, ssa.I64, ssa.V128}

// chunks returns the shape and the n offsets of accesses that cover size bytes, and may overlap.
// The access to the last bytes comes first. If it is in bounds they all are, so an operation
// that traps has written nothing.
func chunks(size uint64) (shape ssa.Type, offsets [maxInlineChunks]uint64, n int) {
	shape = chunkShapes[min(bits.Len64(size), len(chunkShapes))-1]
	step := uint64(shape.Size())
	offsets[0] = size - step
	n = 1
	for offset := uint64(0); offset+step < size; offset += step {
		offsets[n] = offset
		n++
	}
	return shape, offsets, n
}

func (l *Lowerer) copyMemory(to, from uint32, destination, source, count ssa.Value) {
	size, ok := l.inlineSize(count)
	if !ok {
		destination = l.rangeAddress(to, destination, count)
		source = l.rangeAddress(from, source, count)
		l.callHelper(machcode.HelperMove, destination, source, l.wide(count))
		return
	}
	// The ranges may overlap, so everything is read before anything is written.
	shape, offsets, n := chunks(size)
	var values [maxInlineChunks]ssa.Value
	for i, offset := range offsets[:n] {
		values[i] = l.loadChunk(from, shape, source, offset)
	}
	for i, offset := range offsets[:n] {
		l.storeChunk(to, shape, destination, offset, values[i])
	}
}

func (l *Lowerer) fillMemory(memory uint32, destination, value, count ssa.Value) {
	size, ok := l.inlineSize(count)
	if !ok {
		destination = l.rangeAddress(memory, destination, count)
		count = l.wide(count)
		l.callHelper(machcode.HelperFill, destination, count, l.splat(ssa.I8, value))
		return
	}
	shape, offsets, n := chunks(size)
	var pattern ssa.Value
	if shape == ssa.V128 {
		pattern = l.splat(ssa.I8, value)
	} else {
		const inEachByte = 0x0101010101010101
		lowByte := l.BinaryConst(ssa.And, value, 0xff)
		pattern = l.BinaryConst(ssa.Mul, l.wide(lowByte), inEachByte)
	}
	for _, offset := range offsets[:n] {
		l.storeChunk(memory, shape, destination, offset, pattern)
	}
}

func (l *Lowerer) loadChunk(memory uint32, shape ssa.Type, address ssa.Value, offset uint64) ssa.Value {
	load := loadInst(shape, ssa.MemorySpace(memory), address, offset)
	l.locate(&load)
	return l.Emit(load)
}

func (l *Lowerer) storeChunk(memory uint32, shape ssa.Type, address ssa.Value, offset uint64, x ssa.Value) {
	space := ssa.SpaceAux(ssa.MemorySpace(memory))
	store := ssa.Inst{Op: ssa.Store, Shape: shape, Aux: space, Imm: offset, Args: [3]ssa.Value{address, x}}
	l.locate(&store)
	l.Emit(store)
}

// rangeAddress returns the host address of count bytes of a memory, or traps if they are not in it.
func (l *Lowerer) rangeAddress(memory uint32, start, count ssa.Value) ssa.Value {
	l.checkRange(start, count, l.memoryLength(memory), trap.MemoryOutOfBounds)
	base := l.memoryData(memory)
	return l.Binary(ssa.Add, base, l.wide(start))
}

// lanesOf gives the vector shape whose lanes have a scalar shape.
var lanesOf = [ssa.NumTypes]ssa.Type{
	ssa.I8: ssa.I8x16, ssa.I16: ssa.I16x8, ssa.I32: ssa.I32x4, ssa.I64: ssa.I64x2, ssa.F32: ssa.F32x4, ssa.F64: ssa.F64x2,
}

// splat returns a vector that repeats x, stored as shape.
func (l *Lowerer) splat(shape ssa.Type, x ssa.Value) ssa.Value {
	switch shape {
	case ssa.V128:
		return x
	case ssa.Ref:
		shape = ssa.I32
		x = l.bitsOf(x)
	}
	return l.Emit(ssa.Inst{Op: ssa.Splat, Type: ssa.V128, Shape: lanesOf[shape], Args: [3]ssa.Value{x}})
}

func (l *Lowerer) callHelper(symbol machcode.Symbol, args ...ssa.Value) {
	l.EmitList(ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(symbol)}, args...)
}
