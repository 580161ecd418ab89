package wat

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

const aLane = "a lane index"

// immediates consumes what follows the name of op. The result is valid until
// the next call.
func (p *parser) immediates(op wasm.Op) *wasm.Instr {
	in, info := &p.instr, op.Info()
	in.Op, in.X, in.Y = op, 0, 0
	switch info.Immediates {
	case wasm.ImmNone, wasm.ImmFence:
		if op == wasm.OpSelect && p.IsList("result") {
			p.selectType(in)
		}
	case wasm.ImmTypeTable:
		in.Y = p.optionalIndex(tableSpace)
		in.X = p.typeUse(nil)
	case wasm.ImmTypeField:
		in.X = p.index(typeSpace)
		fields := p.fieldScopes[in.X]
		if fields == nil {
			fields = new(scope)
		}
		in.Y = p.indexIn(fields, fieldSpace)
	case wasm.ImmTypeCount:
		in.X, in.Y = p.index(typeSpace), uint32(p.Uint(32, "a number of elements"))
	case wasm.ImmBlock:
		in.Block = p.blockType()
	case wasm.ImmTryTable:
		in.Block, in.Catches = p.blockType(), p.catches(in.Catches[:0])
	case wasm.ImmBrTable:
		in.Labels, in.X = in.Labels[:0], p.index(labelSpace)
		for p.isIndex() {
			in.Labels = append(in.Labels, in.X)
			in.X = p.index(labelSpace)
		}
	case wasm.ImmMemArg:
		in.X = p.optionalIndex(memorySpace)
		p.memArg(in, info)
	case wasm.ImmMemArgLane:
		p.memArgLane(in, info)
	case wasm.ImmLane:
		in.Lane = uint8(p.Uint(8, aLane))
	case wasm.ImmShuffle:
		p.countLanes(16, "invalid lane length")
		in.Value, in.High = lex.Vector(8, p.shuffleLane)
	case wasm.ImmI32:
		in.Value = p.Int(32)
	case wasm.ImmI64:
		in.Value = p.Int(64)
	case wasm.ImmF32:
		in.Value = p.Float(32)
	case wasm.ImmF64:
		in.Value = p.Float(64)
	case wasm.ImmV128:
		shape := p.Shape()
		p.countLanes(128/shape.Width, "wrong number of lane literals")
		in.Value, in.High = lex.Vector(shape.Width, func(int) uint64 { return p.Lane(shape) })
	case wasm.ImmHeapType:
		in.Type = wasm.Ref(p.heapType(), true)
	case wasm.ImmCast:
		if in.Type = p.refType(); in.Type.Nullable() {
			in.Op++ // the nullable form has the next opcode
		}
	case wasm.ImmBrOnCast:
		in.X, in.From, in.Type = p.index(labelSpace), p.refType(), p.refType()
	default:
		p.indices(in, indexSpaces[info.Immediates])
	}
	return in
}

func (p *parser) indices(in *wasm.Instr, spaces []space) {
	switch x := spaces[0]; {
	case x.hasDefault() && !p.isIndex():
	case len(spaces) == 1:
		in.X = p.index(x)
	case !x.hasDefault() && spaces[1].hasDefault():
		if p.isIndexPair() {
			in.Y = p.index(spaces[1])
		}
		in.X = p.index(x)
	default:
		in.X, in.Y = p.index(x), p.index(spaces[1])
	}
	if slices.Contains(spaces, dataSpace) && p.inFunction {
		p.module.HasDataCount = true
	}
}

func (p *parser) selectType(in *wasm.Instr) {
	in.Op, in.Type = wasm.OpSelectTyped, 0
	if types := p.valTypes("result", nil); len(types) == 1 {
		in.Type = types[0]
	}
}

var catchForms = []wasm.Catch{{}, {Ref: true}, {All: true}, {All: true, Ref: true}}

func (p *parser) catches(catches []wasm.Catch) []wasm.Catch {
	for {
		i := slices.IndexFunc(catchForms, func(c wasm.Catch) bool { return p.IsList(catchKeyword(c)) })
		if i < 0 {
			return catches
		}
		p.enterList()
		catch := catchForms[i]
		if !catch.All {
			catch.Tag = p.index(tagSpace)
		}
		catch.Label = p.index(labelSpace)
		p.CloseList()
		catches = append(catches, catch)
	}
}

// memArg consumes an offset and an alignment, and reports whether either is given.
func (p *parser) memArg(in *wasm.Instr, info *wasm.OpInfo) bool {
	offset, hasOffset := p.Attribute("offset=")
	at := p.Start
	align, hasAlign := p.Attribute("align=")
	if !hasAlign {
		align = uint64(info.Width)
	}
	if bits.OnesCount64(align) != 1 {
		p.FailAt(at, "alignment must be a power of two, not %d", align)
	}
	in.Value, in.Align = offset, uint8(bits.TrailingZeros64(align))
	return hasOffset || hasAlign
}

// memArgLane takes a first number for the memory only if more follows it.
func (p *parser) memArgLane(in *wasm.Instr, info *wasm.OpInfo) {
	start, numbered := p.Lexer, p.IsUint()
	in.X = p.optionalIndex(memorySpace)
	if !p.memArg(in, info) && numbered && !p.IsUint() {
		p.Lexer, in.X = start, 0
	}
	in.Lane = uint8(p.Uint(8, aLane))
}

func (p *parser) shuffleLane(int) uint64 {
	if bytes.ContainsAny(p.Text(), "+-.n") { // a signed number, a fraction, inf or nan
		p.Fail("i8 constant out of range: %s, expected %s", lex.Excerpt(p.Text()), aLane)
	}
	return p.Uint(8, aLane)
}

// countLanes looks ahead, so that a missing or extra lane is reported as such.
func (p *parser) countLanes(want int, problem string) {
	ahead, count := p.Lexer, 0
	for ; ahead.IsNumber(); ahead.Next() {
		count++
	}
	if _, isOp := ops[string(ahead.Text())]; count < want && ahead.Kind == lex.Word && !isOp {
		ahead.Unexpected("a number")
	}
	if count != want {
		p.Fail("%s: %d, expected %d", problem, count, want)
	}
}
