package tir

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// items reads the content of a data symbol, with its braces.
func (p *parser) items() (items []ssa.Item) {
	p.require("{")
	for p.skipNewlines(); !p.is("}"); p.skipNewlines() {
		items = p.item(items)
		if !p.is("}") && !p.accept(",") {
			p.expect(newline, `",", "}" or the end of the line`)
		}
	}
	return items
}

// item reads one item or a run of numbers, and appends it to items.
func (p *parser) item(items []ssa.Item) []ssa.Item {
	switch t, _ := ssa.TypeNamed(p.token.text); {
	case p.token.kind == quoted:
		return append(items, ssa.Item{Kind: ssa.BytesItem, Bytes: []byte(p.string())})
	case p.accept("zeros"):
		return append(items, ssa.Item{Kind: ssa.ZerosItem, Bits: [2]uint64{p.unsigned(64)}})
	case p.accept("address"):
		item := ssa.Item{Kind: ssa.AddressItem, Symbol: p.symbol()}
		if p.token.kind == word {
			item.Bits[0] = uint64(p.offset())
		}
		return append(items, item)
	case t.IsVector():
		_, bits := p.evaluate(p.literal(), t)
		return append(items, ssa.Item{Kind: ssa.NumberItem, Shape: ssa.V128, Bits: bits})
	case typing.IsScalarInMemory(t):
		p.next()
		for more := true; more; more = p.token.kind == word {
			bits := p.number(p.expect(word, "a number"), t)
			items = append(items, ssa.Item{Kind: ssa.NumberItem, Shape: t, Bits: [2]uint64{bits}})
		}
	default:
		p.unexpected("a string, zeros, address, or a type and numbers")
	}
	return items
}

// offset reads a signed number, whose sign may stand apart.
func (p *parser) offset() int64 {
	if p.accept("-") {
		return -int64(p.unsigned(64))
	}
	p.accept("+")
	return int64(p.number(p.expect(word, "a number"), ssa.I64))
}
