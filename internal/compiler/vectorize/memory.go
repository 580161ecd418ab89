package vectorize

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/ssa"
)

// shapeOfBytes returns the shape of an access to so many bytes.
func shapeOfBytes(size int) ssa.Type {
	if size < len(integers) {
		return integers[size]
	}
	return ssa.VectorOf(size)
}

// blockSize is that of a V128.
const blockSize = 16

// loadLanes loads the elements of the current part, and extends each to its lane.
func (z *Vectorizer) loadLanes(n *node) ssa.Value {
	inst := z.accessAt(z.streamOf(n), n.imm)
	inst.Op = ssa.Load
	stride := int(z.strideOf(n.step))
	if stride != n.shape.Size() {
		blocks := z.loadBlocks(inst, z.width, stride*blockSize/z.lane)
		return z.inOrder(z.permute(blocks, func(i int) int { return i/z.lane*stride + i%z.lane }), n.step)
	}
	inst.Shape = shapeOfBytes(stride * int(z.lanesIn(z.width)))
	inst.Type = ssa.VectorOf(inst.Shape.Size())
	if inst.Shape == ssa.I16 { // No back end loads so little into a vector.
		inst.Type = ssa.I32
		inst = ssa.Inst{Op: ssa.Splat, Type: ssa.V128, Shape: ssa.I16x8, Args: [3]ssa.Value{z.Emit(inst)}}
	}
	return z.inOrder(z.widen(z.Emit(inst), stride, n.op == ssa.LoadS), n.step)
}

// loadBlocks loads a vector of type t whose blocks overlap, since they start so many bytes apart.
func (z *Vectorizer) loadBlocks(first ssa.Inst, t ssa.Type, apart int) ssa.Value {
	if !t.IsWide() {
		first.Type, first.Shape = t, t
		return z.Emit(first)
	}
	half := ssa.VectorOf(t.Size() / 2)
	lower := z.loadBlocks(first, half, apart)
	first.Imm += uint64(half.Size() / blockSize * apart)
	return z.concat(lower, z.loadBlocks(first, half, apart))
}

// appendStores emits the lanes of a store for the current part, and appends the instructions that write them.
func (z *Vectorizer) appendStores(stores []ssa.Inst, r root) []ssa.Inst {
	x := z.inOrder(z.vector(r.value), r.step)
	inst := z.accessAt(z.accesses[r.access].stream, r.offset)
	inst.Op = ssa.Store
	size := int(r.size)
	if r.size != roundedUp(r.size) {
		packed := z.permute(x, func(i int) int { return i/size*z.lane + i%size })
		return z.appendBlockStores(stores, inst, packed, size*blockSize/z.lane)
	}
	x = z.truncate(x, size)
	inst.Shape = shapeOfBytes(size * int(z.lanesIn(z.width)))
	if !inst.Shape.IsVector() {
		x = z.laneOf(x, inst.Shape.Size(), 0, false)
	}
	inst.Args[1] = x
	return append(stores, inst)
}

// appendBlockStores writes the first 6 or 12 bytes of each block of x, one after another.
func (z *Vectorizer) appendBlockStores(stores []ssa.Inst, at ssa.Inst, x ssa.Value, used int) []ssa.Inst {
	if t := z.TypeOf(x); t.IsWide() {
		stores = z.appendBlockStores(stores, at, z.half(x, 0), used)
		at.Imm += uint64(t.Size() / 2 / blockSize * used)
		return z.appendBlockStores(stores, at, z.half(x, 1), used)
	}
	third := used / 3
	at.Shape, at.Args[1] = integers[2*third], z.laneOf(x, 2*third, 0, false)
	stores = append(stores, at)
	at.Imm += uint64(2 * third)
	at.Shape, at.Args[1] = integers[third], z.laneOf(x, third, 2, false)
	return append(stores, at)
}

// inOrder turns lanes in the order of memory into those of the loop, or back, given an access's step.
func (z *Vectorizer) inOrder(x ssa.Value, step int64) ssa.Value {
	if step > 0 || z.isBackward {
		return x
	}
	return z.reverseBlocks(z.permute(x, func(i int) int { return i ^ (blockSize - z.lane) }))
}

func (z *Vectorizer) reverseBlocks(x ssa.Value) ssa.Value {
	if !z.TypeOf(x).IsWide() {
		return x
	}
	return z.concat(z.reverseBlocks(z.half(x, 1)), z.reverseBlocks(z.half(x, 0)))
}

func (z *Vectorizer) half(x ssa.Value, which uint64) ssa.Value {
	return z.Emit(ssa.Inst{Op: ssa.Half, Type: ssa.VectorOf(z.TypeOf(x).Size() / 2), Imm: which, Args: [3]ssa.Value{x}})
}

func (z *Vectorizer) concat(lower, upper ssa.Value) ssa.Value {
	return z.Emit(ssa.Inst{Op: ssa.Concat, Type: ssa.VectorOf(2 * z.TypeOf(lower).Size()), Args: [3]ssa.Value{lower, upper}})
}

// laneOf returns a lane of a V128, as an I32 or an I64.
func (z *Vectorizer) laneOf(x ssa.Value, size int, lane uint64, isSigned bool) ssa.Value {
	inst := ssa.Inst{Op: ssa.ExtractLaneU, Type: ssa.I32, Shape: integerShapes[size], Imm: lane, Args: [3]ssa.Value{x}}
	switch {
	case size >= 4:
		inst.Op, inst.Type = ssa.ExtractLane, integers[size]
	case isSigned:
		inst.Op = ssa.ExtractLaneS
	}
	return z.Emit(inst)
}

// widen spreads the first numbers of x, which have a size, over the lanes.
func (z *Vectorizer) widen(x ssa.Value, size int, isSigned bool) ssa.Value {
	wide, stepwise := ssa.WidenU, ssa.ExtendLowU
	if isSigned {
		wide, stepwise = ssa.WidenS, ssa.ExtendLowS
	}
	if z.width.IsWide() && size < z.lane {
		return z.Emit(ssa.Inst{Op: wide, Type: z.width, Shape: integerShapes[z.lane], Imm: uint64(size), Args: [3]ssa.Value{x}})
	}
	for ; size < z.lane; size *= 2 {
		x = z.apply(stepwise, integerShapes[2*size], x)
	}
	return x
}

// truncate undoes widen.
func (z *Vectorizer) truncate(x ssa.Value, size int) ssa.Value {
	inst := *z.Inst(x)
	switch {
	case size == z.lane:
		return x
	case (inst.Op == ssa.WidenS || inst.Op == ssa.WidenU) && int(inst.Imm) == size:
		return inst.Args[0]
	case z.width.IsWide():
		narrow := ssa.VectorOf(size * int(z.lanesIn(z.width)))
		return z.Emit(ssa.Inst{Op: ssa.Truncate, Type: narrow, Shape: integerShapes[z.lane], Imm: uint64(size), Args: [3]ssa.Value{x}})
	}
	return z.permute(x, func(i int) int { return i/size*z.lane + i%size })
}

// permute gives each byte of each block of x the value of the one that pick names, modulo 16.
func (z *Vectorizer) permute(x ssa.Value, pick func(i int) int) ssa.Value {
	var picks [blockSize]byte
	for i := range picks {
		picks[i] = byte(pick(i) % len(picks))
	}
	return z.apply(ssa.Shuffle, ssa.I8x16, x, x, z.blockConst(picks[:]))
}

func (z *Vectorizer) blockConst(bytes []byte) ssa.Value {
	return z.VectorConst([2]uint64{binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[8:])})
}

// bytesConst emits the vector that has the given bytes.
func (z *Vectorizer) bytesConst(bytes []byte) ssa.Value {
	if len(bytes) == blockSize {
		return z.blockConst(bytes)
	}
	half := len(bytes) / 2
	return z.concat(z.bytesConst(bytes[:half]), z.bytesConst(bytes[half:]))
}
