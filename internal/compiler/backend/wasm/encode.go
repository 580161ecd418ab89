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
	result   Code
	mentions []int32  // by colour, how many instructions name it
	locals   []uint32 // by colour, its number
}

// encode writes the bytes of the structured body.
func (b *Backend) encode() {
	b.numberLocals()
	r := &b.result
	r.Body, r.Relocs = r.Body[:0], r.Relocs[:0]
	var full wasm.Instr
	for _, in := range b.body {
		b.spellOut(in, &full)
		if b.module.Relocatable {
			if written := b.appendRelocatable(in, &full); written {
				continue
			}
		}
		r.Body = binary.AppendInstr(r.Body, &full)
	}
}

// numberLocals gives each colour that is in use a number, and declares the locals.
func (b *Backend) numberLocals() {
	params := len(b.signature.Params)
	b.mentions = container.Zeroed(b.mentions, len(b.colours))
	for _, in := range b.body {
		if in.namesLocal() {
			b.mentions[in.x]++
		}
	}
	b.locals = container.Sized(b.locals, len(b.colours))
	b.queue = b.queue[:0]
	for colour, mentions := range b.mentions {
		if colour < params {
			b.locals[colour] = uint32(colour)
		} else if mentions > 0 {
			b.queue = append(b.queue, int32(colour))
		}
	}
	if n := params + len(b.queue); n > validate.MaxLocals {
		refuse("it needs %d locals, and wasm engines allow %d", n, validate.MaxLocals)
	}
	b.sortLocals(b.queue)

	runs := b.result.Locals[:0]
	for i, colour := range b.queue {
		b.locals[colour] = uint32(params + i)
		t := b.colours[colour].typ
		if len(runs) == 0 || runs[len(runs)-1].Type != t {
			runs = append(runs, wasm.Locals{Type: t})
		}
		runs[len(runs)-1].Count++
	}
	b.result.Locals = runs
}

// sortLocals puts first the colours that are named most often, since the first numbers take one
// byte. Then it sorts those, and the others, by type, since a run of one type takes one declaration.
// The two groups are sorted in opposite directions, so that a run may span both.
func (b *Backend) sortLocals(colours []int32) {
	const oneByteNumbers = 128
	slices.SortStableFunc(colours, func(x, y int32) int { return cmp.Compare(b.mentions[y], b.mentions[x]) })
	room := max(oneByteNumbers-len(b.signature.Params), 0)
	short := min(room, len(colours))
	slices.SortStableFunc(colours[:short], func(x, y int32) int { return cmp.Compare(b.colours[y].typ, b.colours[x].typ) })
	slices.SortStableFunc(colours[short:], func(x, y int32) int { return cmp.Compare(b.colours[x].typ, b.colours[y].typ) })
}

// spellOut fills in the fields of full that the encoding of in reads.
func (b *Backend) spellOut(in instr, full *wasm.Instr) {
	full.Op = in.op
	full.X = in.x
	// Each instruction reads at most one of these three.
	full.Y = uint32(in.y)
	full.Value = in.y
	full.Type = wasm.ValType(in.y)
	switch info := in.op.Info(); info.Immediates {
	case wasm.ImmLocal:
		full.X = b.locals[in.x]
	case wasm.ImmMemArg, wasm.ImmMemArgLane, wasm.ImmLane:
		full.Lane = in.lane &^ symbolic
		full.Align = 0 // The IR has no hints, so every access declares its natural alignment.
		for 1<<full.Align < info.Width {
			full.Align++
		}
	case wasm.ImmV128, wasm.ImmShuffle:
		full.Value, full.High = b.f.Vectors[in.x][0], b.f.Vectors[in.x][1]
	case wasm.ImmBlock:
		full.Block = wasm.BlockType{Result: full.Type, Index: in.x, HasIndex: in.lane == typeIndex}
	case wasm.ImmTryTable:
		full.Block = wasm.BlockType{}
		full.Catches = b.catches[in.x:][:in.y]
	case wasm.ImmBrTable:
		labels := b.labels[in.x:][:in.y]
		last := len(labels) - 1
		full.Labels = labels[:last]
		full.X = labels[last]
	}
}
