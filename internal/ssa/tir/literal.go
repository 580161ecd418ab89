package tir

import (
	"cmp"
	"errors"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/ssa"
)

// This file prints and parses constants. An operand's bare type is the one that a constant has
// there if it is written without a type; see bareType.

func (p *printer) constant(v ssa.Value, bare ssa.Type) {
	p.literal(p.f.TypeOf(v), p.f.ConstBits(v), bare)
}

func (p *printer) literal(t ssa.Type, bits [2]uint64, bare ssa.Type) {
	if t == ssa.V128 {
		p.printf("i32x4 %#x %#x %#x %#x", uint32(bits[0]), bits[0]>>32, uint32(bits[1]), bits[1]>>32)
		return
	}
	if t != bare {
		p.write(t.String() + " ")
	}
	switch {
	case t.IsFloat():
		p.out = lex.AppendFloat(p.out, bits[0], int(t.Bits()))
	case hasNull(t) && bits[0] == 0:
		p.write("null")
	case t == ssa.I32:
		p.printf("%d", int32(bits[0]))
	default:
		p.printf("%d", int64(bits[0]))
	}
}

// A literal is a constant whose type may not be known yet.
type literal struct {
	t      ssa.Type // Void if none is written
	tokens []token
}

func (p *parser) literal() literal {
	var l literal
	n := 1 // the numbers to read
	if t, ok := ssa.TypeNamed(p.token.text); ok {
		if t.Lane() != ssa.Void {
			n = t.Size() / t.Lane().Size()
		} else if !p.types.Has(t) {
			p.failAt(p.token, "a constant cannot have the type %v", t)
		}
		l.t = t
		p.next()
	}
	for range n {
		l.tokens = append(l.tokens, p.expect(word, "a value or a constant"))
	}
	return l
}

func (p *parser) constant(l literal, bare ssa.Type) ssa.Value {
	t, bits := p.evaluate(l, bare)
	if t == ssa.V128 {
		return p.f.VectorConst(bits)
	}
	return p.f.Const(t, bits[0])
}

// evaluate returns the type and the bits of a literal.
func (p *parser) evaluate(l literal, bare ssa.Type) (t ssa.Type, bits [2]uint64) {
	t = cmp.Or(l.t, bare)
	switch lane := t.Lane(); {
	case t == ssa.V128:
		p.failAt(l.tokens[0], "a vector is written with its shape, as in i32x4 1 2 3 4")
	case lane != ssa.Void:
		bits[0], bits[1] = lex.Vector(int(lane.Bits()), func(i int) uint64 { return p.number(l.tokens[i], lane) })
		return ssa.V128, bits
	case hasNull(t) && l.tokens[0].text == "null":
		return t, bits
	case hasNull(t) && p.module != nil:
		p.failAt(l.tokens[0], "the only %v constant is null", t)
	}
	return t, [2]uint64{p.number(l.tokens[0], t)}
}

var noVocabulary = lex.Vocabulary{IsKeyword: func(string) bool { return true }}

// number reads a token as WebAssembly's text format would read a t.
func (p *parser) number(tok token, t ssa.Type) (bits uint64) {
	err := lex.Catch(func() {
		l := lex.New([]byte(tok.text), &noVocabulary)
		switch {
		case t.IsFloat():
			bits = l.Float(int(t.Bits()))
		case t == ssa.Ptr:
			bits = l.Int(64)
		default:
			bits = l.Int(int(t.Bits()))
		}
	})
	if failure, ok := errors.AsType[*lex.Error](err); ok {
		p.failAt(tok, "%s", failure.Message)
	}
	return bits
}

// unsigned reads a number that fits 32 or 64 bits.
func (p *parser) unsigned(width int) uint64 {
	tok := p.expect(word, "a number")
	if tok.text[0] == '-' {
		p.failAt(tok, "expected a number that is not negative")
	}
	if width == 32 {
		return p.number(tok, ssa.I32)
	}
	return p.number(tok, ssa.I64)
}
