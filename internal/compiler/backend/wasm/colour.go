package wasm

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A colour is a local that has no number yet. The first colours are the parameters, which other
// classes may reuse.
type colour struct {
	occupancy
	typ wasm.ValType
}

type colouring struct {
	colours []colour
	queue   []int32 // the classes to colour; later, the colours to number
}

// maxColoursTried bounds the search for a free colour. If there are more, it tries only the
// oldest and the newest, half of this number of each.
const maxColoursTried = 512

// colour gives each class the first colour of its type that is free wherever the class needs it.
// Classes go in the order in which they start, so a colour can forget what lies before that.
func (b *Backend) colour() {
	b.colours, b.queue = b.colours[:0], b.queue[:0]
	for i := 1; i < len(b.classes); i++ {
		c := &b.classes[i]
		if isParam := i <= len(b.signature.Params); isParam {
			c.colour = int32(len(b.colours))
			b.colours = append(b.colours, colour{c.occupancy, c.typ})
		} else if c.parent == int32(i) {
			b.queue = append(b.queue, int32(i))
		}
	}
	slices.SortStableFunc(b.queue, func(x, y int32) int {
		return cmp.Compare(b.classes[x].start(), b.classes[y].start())
	})
	for _, id := range b.queue {
		c := &b.classes[id]
		c.colour = b.freeColour(c)
		b.absorb(&b.colours[c.colour].occupancy, &c.occupancy)
	}
}

// start returns the first position at which c needs its local.
func (c *class) start() int32 {
	if len(c.zero) > 0 {
		return 0
	}
	return c.live[0].start
}

// freeColour returns a colour that c can take, which may be a new one.
func (b *Backend) freeColour(c *class) int32 {
	start := c.start()
	for i := 0; i < len(b.colours); i++ {
		if i == maxColoursTried/2 {
			i = max(i, len(b.colours)-maxColoursTried/2)
		}
		candidate := &b.colours[i]
		if candidate.typ != c.typ {
			continue
		}
		candidate.live = candidate.live.from(start)
		candidate.zero = candidate.zero.from(start)
		if !candidate.conflicts(&c.occupancy) {
			return int32(i)
		}
	}
	return b.newColour(c.typ)
}

func (b *Backend) newColour(t wasm.ValType) int32 {
	b.colours = append(b.colours, colour{typ: t})
	return int32(len(b.colours) - 1)
}

func (b *Backend) colourOf(class int32) int32 { return b.classes[b.find(class)].colour }
