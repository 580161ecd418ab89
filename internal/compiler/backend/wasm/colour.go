package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A colour is a local that has no number yet. The parameters are the first.
type colour struct {
	occupancy
	typ wasm.ValType
}

type colouring struct {
	colours []colour
	queue   []int32
}

// maxColoursTried bounds the search for a free colour. Beyond it, only the latest
// ones are tried.
const maxColoursTried = 512

// colour gives each class the first local of its type that is free wherever the
// class needs it. Classes go in the order in which they start, so a colour can
// forget its past.
func (b *Backend) colour() {
	b.colours, b.queue = b.colours[:0], b.queue[:0]
	for i := 1; i < len(b.classes); i++ {
		if c := &b.classes[i]; i <= len(b.signature.Params) {
			c.colour, b.colours = int32(i-1), append(b.colours, colour{c.occupancy, c.typ})
		} else if c.parent == int32(i) {
			b.queue = append(b.queue, int32(i))
		}
	}
	slices.SortStableFunc(b.queue, func(x, y int32) int { return cmp.Compare(b.classes[x].start(), b.classes[y].start()) })
	for _, id := range b.queue {
		c := &b.classes[id]
		c.colour = b.freeColour(c)
		b.absorb(&b.colours[c.colour].occupancy, &c.occupancy)
	}
}

func (c *class) start() int32 {
	if len(c.zero) > 0 {
		return 0
	}
	return c.live[0].start
}

func (b *Backend) freeColour(c *class) int32 {
	start := c.start()
	for i := 0; i < len(b.colours); i++ {
		if i == maxColoursTried/2 {
			i = max(i, len(b.colours)-maxColoursTried/2)
		}
		if k := &b.colours[i]; k.typ == c.typ {
			if k.live, k.zero = k.live.from(start), k.zero.from(start); !k.conflicts(&c.occupancy) {
				return int32(i)
			}
		}
	}
	return b.newColour(c.typ)
}

func (b *Backend) newColour(t wasm.ValType) int32 {
	b.colours = append(b.colours, colour{typ: t})
	return int32(len(b.colours) - 1)
}

func (b *Backend) colourOf(class int32) int32 { return b.classes[b.find(class)].colour }
