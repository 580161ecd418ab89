package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

type encoder struct {
	result  Code
	weights []int32  // by colour
	locals  []uint32 // by colour
}

func (b *Backend) encode() {
	b.numberLocals()
	r := &b.result
	r.Body, r.Relocs = r.Body[:0], r.Relocs[:0]
	var full wasm.Instr
	for _, in := range b.body {
		b.spellOut(in, &full)
		if !b.module.Relocatable || !b.appendRelocatable(in, &full) {
			r.Body = binary.AppendInstr(r.Body, &full)
		}
	}
}

// numberLocals gives the numbers that take one byte to the locals that are used
// most, and sorts those and the others by type, for short declarations.
func (b *Backend) numberLocals() {
	const oneByte = 128
	params := len(b.signature.Params)
	b.weights = container.Zeroed(b.weights, len(b.colours))
	for _, in := range b.body {
		if in.namesLocal() {
			b.weights[in.x]++
		}
	}
	b.locals, b.queue = container.Sized(b.locals, len(b.colours)), b.queue[:0]
	for i, weight := range b.weights {
		if b.locals[i] = uint32(i); i >= params && weight > 0 {
			b.queue = append(b.queue, int32(i))
		}
	}
	if n := params + len(b.queue); n > validate.MaxLocals {
		refuse("it needs %d locals, and wasm engines allow %d", n, validate.MaxLocals)
	}
	slices.SortStableFunc(b.queue, func(x, y int32) int { return cmp.Compare(b.weights[y], b.weights[x]) })
	short := min(max(oneByte-params, 0), len(b.queue))
	slices.SortStableFunc(b.queue[:short], func(x, y int32) int { return cmp.Compare(b.colours[y].typ, b.colours[x].typ) })
	slices.SortStableFunc(b.queue[short:], func(x, y int32) int { return cmp.Compare(b.colours[x].typ, b.colours[y].typ) })
	runs := b.result.Locals[:0]
	for i, colour := range b.queue {
		b.locals[colour] = uint32(params + i)
		if t := b.colours[colour].typ; len(runs) == 0 || runs[len(runs)-1].Type != t {
			runs = append(runs, wasm.Locals{Type: t})
		}
		runs[len(runs)-1].Count++
	}
	b.result.Locals = runs
}

func (b *Backend) spellOut(in instr, full *wasm.Instr) {
	full.Op, full.X, full.Y, full.Value, full.Type = in.op, in.x, uint32(in.y), in.y, wasm.ValType(in.y)
	switch info := in.op.Info(); info.Immediates {
	case wasm.ImmLocal:
		full.X = b.locals[in.x]
	case wasm.ImmMemArg, wasm.ImmMemArgLane, wasm.ImmLane:
		full.Lane = in.lane &^ symbolic
		for full.Align = 0; 1<<full.Align < info.Width; {
			full.Align++
		}
	case wasm.ImmV128, wasm.ImmShuffle:
		full.Value, full.High = b.f.Vectors[in.x][0], b.f.Vectors[in.x][1]
	case wasm.ImmBlock:
		full.Block = wasm.BlockType{Result: full.Type, Index: in.x, HasIndex: in.lane == typeIndex}
	case wasm.ImmTryTable:
		full.Block, full.Catches = wasm.BlockType{}, b.catches[in.x:][:in.y]
	case wasm.ImmBrTable:
		labels := b.labels[in.x:][:in.y]
		full.Labels, full.X = labels[:in.y-1], labels[in.y-1]
	}
}
