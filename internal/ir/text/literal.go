package text

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/lex"
)

// Constants and immediates, each printed beside the code that reads it back.

func (p *printer) constant(v ir.Value, bare ir.Type) {
	p.literal(p.f.TypeOf(v), p.f.ConstBits(v), bare)
}

func (p *printer) literal(t ir.Type, bits [2]uint64, bare ir.Type) {
	if t == ir.V128 {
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
	case t == ir.I32:
		p.printf("%d", int32(bits[0]))
	default:
		p.printf("%d", int64(bits[0]))
	}
}

// A literal is a constant whose type may not be known yet.
type literal struct {
	t      ir.Type // Void if none is written
	tokens []token
}

func (p *parser) literal() literal {
	var l literal
	n := 1
	if t, ok := ir.TypeNamed(p.token.text); ok {
		if t.Lane() != ir.Void {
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

func (p *parser) constant(l literal, bare ir.Type) ir.Value {
	t, bits := p.evaluate(l, bare)
	if t == ir.V128 {
		return p.f.VectorConst(bits)
	}
	return p.f.Const(t, bits[0])
}

func (p *parser) evaluate(l literal, bare ir.Type) (t ir.Type, bits [2]uint64) {
	t = cmp.Or(l.t, bare)
	switch lane := t.Lane(); {
	case t == ir.V128:
		p.failAt(l.tokens[0], "a vector is written with its shape, as in i32x4 1 2 3 4")
	case lane != ir.Void:
		bits[0], bits[1] = lex.Vector(int(lane.Bits()), func(i int) uint64 { return p.number(l.tokens[i], lane) })
		return ir.V128, bits
	case hasNull(t) && l.tokens[0].text == "null":
		return t, bits
	case hasNull(t) && p.module != nil:
		p.failAt(l.tokens[0], "the only %v constant is null", t)
	}
	return t, [2]uint64{p.number(l.tokens[0], t)}
}

var noVocabulary = lex.Vocabulary{IsKeyword: func(string) bool { return true }}

// number reads a token as WebAssembly's text format would read a t.
func (p *parser) number(tok token, t ir.Type) (bits uint64) {
	err := lex.Catch(func() {
		switch l := lex.New([]byte(tok.text), &noVocabulary); {
		case t.IsFloat():
			bits = l.Float(int(t.Bits()))
		case t == ir.Ptr:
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

func (p *parser) unsigned(width int) uint64 {
	tok := p.expect(word, "a number")
	if tok.text[0] == '-' {
		p.failAt(tok, "expected a number that is not negative")
	}
	if width == 32 {
		return p.number(tok, ir.I32)
	}
	return p.number(tok, ir.I64)
}

func (p *printer) immediates(inst *ir.Inst) {
	aux := strconv.FormatUint(uint64(inst.Aux), 10)
	if inst.Op == ir.CallRuntime && inst.Aux < uint32(ir.NumOps) {
		aux = ir.Op(inst.Aux).String()
	}
	if source := p.f.Source; source != nil && inst.Op.NamesSymbol() && uint64(inst.Aux) < uint64(len(source.Module.Symbols)) {
		aux = SymbolName(source.Module.Symbols[inst.Aux].Name)
	}
	switch inst.Op {
	case ir.StackSlot:
		p.printf("[size=%d, align=%s]", inst.Imm, aux)
		return
	case ir.StackAlloc:
		p.printf("[align=%s]", aux)
		return
	}
	switch immediatesOf(p.f, inst.Op) {
	case ir.ImmIndex, ir.ImmConst:
		p.printf("[%d]", inst.Imm)
	case ir.ImmAux:
		p.printf("[%s]", aux)
	case ir.ImmBoth:
		p.printf("[%s, %d]", aux, inst.Imm)
	case ir.ImmType:
		if inst.Imm == 0 {
			p.write("[" + notNull + "]")
		} else {
			p.printf("[%v]", wasm.ValType(inst.Imm))
		}
	case ir.ImmTrap:
		if inst.Aux < uint32(trap.NumCodes) {
			aux = trapName(trap.Code(inst.Aux))
		}
		p.printf("[%s]", aux)
	case ir.ImmAccess:
		p.access(inst)
	}
}

func (p *parser) immediates(inst *ir.Inst) {
	kind := immediatesOf(p.f, inst.Op)
	switch {
	case inst.Op == ir.StackSlot, inst.Op == ir.StackAlloc:
		p.stackMemory(inst)
		return
	case kind == ir.ImmNone && inst.Op.Info().Immediates == ir.ImmTrap:
		inst.Aux = uint32(trap.Unreachable)
		return
	case kind == ir.ImmNone, kind == ir.ImmAccess && !p.is("["):
		return
	}
	p.require("[")
	switch kind {
	case ir.ImmIndex:
		inst.Imm = p.unsigned(64)
	case ir.ImmAux, ir.ImmBoth:
		if inst.Op == ir.CallRuntime {
			inst.Aux = p.named("an operation", int(ir.NumOps), func(i int) string { return ir.Op(i).String() })
		} else if p.module != nil {
			inst.Aux = p.symbol()
		} else {
			inst.Aux = uint32(p.unsigned(32))
		}
		if kind == ir.ImmBoth {
			p.require(",")
			inst.Imm = p.unsigned(64)
		}
	case ir.ImmType:
		if !p.accept(notNull) {
			inst.Imm = uint64(p.referenceType())
		}
	case ir.ImmTrap:
		inst.Aux = p.named("a trap such as unreachable", int(trap.NumCodes), func(i int) string { return trapName(trap.Code(i)) })
	case ir.ImmAccess:
		p.access(inst)
	}
	p.require("]")
}

// stackMemory reads the size of a slot, and an alignment that defaults to the stack's.
func (p *parser) stackMemory(inst *ir.Inst) {
	const stackAlign = 16
	if inst.Aux = stackAlign; inst.Op == ir.StackAlloc && !p.is("[") {
		return
	}
	p.require("[")
	if inst.Op == ir.StackSlot {
		inst.Imm = p.setting("size", 64)
	}
	if inst.Op == ir.StackAlloc || p.accept(",") {
		inst.Aux = uint32(p.setting("align", 32))
	}
	p.require("]")
}

func (p *parser) setting(key string, width int) uint64 {
	p.require(key)
	p.require("=")
	return p.unsigned(width)
}

// named consumes one of n names and returns its number.
func (p *parser) named(expected string, n int, name func(int) string) uint32 {
	for i := range n {
		if p.accept(name(i)) {
			return uint32(i)
		}
	}
	p.unexpected(expected)
	return 0
}

func (p *parser) referenceType() wasm.ValType {
	const abstract = int(wasm.HeapNoExn-wasm.HeapExn) + 1
	heap := func(i int) wasm.HeapType { return wasm.HeapExn + wasm.HeapType(i) }
	if !p.accept("(") {
		i := p.named("a reference type", abstract, func(i int) string { return wasm.Ref(heap(i), true).String() })
		return wasm.Ref(heap(int(i)), true)
	}
	p.require("ref")
	nullable := p.accept("null")
	var h wasm.HeapType
	if text := p.token.text; text != "" && '0' <= text[0] && text[0] <= '9' {
		h = wasm.HeapType(p.unsigned(32))
	} else {
		h = heap(int(p.named("a heap type", abstract, func(i int) string { return heap(i).String() })))
	}
	p.require(")")
	return wasm.Ref(h, nullable)
}

func (p *printer) access(inst *ir.Inst) {
	if inst.Aux == 0 && inst.Imm == 0 {
		return
	}
	p.write("[")
	if region := inst.Aux - ir.SpaceLinear; region < uint32(len(regions)) {
		p.write(regions[region])
	} else if inst.Aux != 0 {
		p.printf("memory=%d", inst.Aux)
	}
	if inst.Imm != 0 {
		if inst.Aux != 0 {
			p.write(", ")
		}
		p.printf("offset=%d", inst.Imm)
	}
	p.write("]")
}

func (p *parser) access(inst *ir.Inst) {
	for more := true; more; more = p.accept(",") {
		switch region := slices.Index(regions[:], p.token.text); {
		case p.is("offset"), p.module != nil:
			inst.Imm = p.setting("offset", 64)
		case p.is("memory"):
			inst.Aux = uint32(p.setting("memory", 32))
		case region >= 0 && p.token.kind == word:
			inst.Aux = ir.SpaceLinear + uint32(region)
			p.next()
		default:
			p.unexpected("offset=, memory= or a region such as heap")
		}
	}
}
