package wat

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

const aLane = "a lane index"

// immediates consumes what follows the name of op, and returns the whole instruction. The result
// is valid until the next call.
func (p *parser) immediates(op wasm.Op) *wasm.Instr {
	info := op.Info()
	in := &p.instr
	in.Op = op
	in.X, in.Y = 0, 0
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
		in.X = p.index(typeSpace)
		in.Y = uint32(p.Uint(32, "a number of elements"))
	case wasm.ImmBlock:
		in.Block = p.blockType()
	case wasm.ImmTryTable:
		in.Block = p.blockType()
		in.Catches = p.catches(in.Catches[:0])
	case wasm.ImmBrTable:
		// The last label is the default, so each moves to Labels only when another follows.
		in.Labels = in.Labels[:0]
		in.X = p.index(labelSpace)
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
		p.countLanes(shape.Lanes(), "wrong number of lane literals")
		in.Value, in.High = lex.Vector(shape.Width, func(int) uint64 { return p.Lane(shape) })
	case wasm.ImmHeapType:
		in.Type = wasm.Ref(p.heapType(), true)
	case wasm.ImmCast:
		in.Type = p.refType()
		if in.Type.Nullable() {
			in.Op++ // the nullable form has the next opcode
		}
	case wasm.ImmBrOnCast:
		in.X = p.index(labelSpace)
		in.From = p.refType()
		in.Type = p.refType()
	default:
		p.indices(in, indexSpaces[info.Immediates])
	}
	return in
}

// indices consumes immediates that are only indices, of the given spaces.
func (p *parser) indices(in *wasm.Instr, spaces []space) {
	first := spaces[0]
	switch {
	case first.hasDefault() && !p.isIndex():
		// All are left out, and stay zero.
	case len(spaces) == 1:
		in.X = p.index(first)
	case isSegmentInit(spaces):
		if p.isIndexPair() {
			in.Y = p.index(spaces[1])
		}
		in.X = p.index(first)
	default:
		in.X = p.index(first)
		in.Y = p.index(spaces[1])
	}
	// The binary format requires a data count section if a body names a data segment.
	if slices.Contains(spaces, dataSpace) && p.inFunction {
		p.module.HasDataCount = true
	}
}

// selectType consumes the results of a typed select. Any number but one leaves in.Type zero, for
// the validator to reject.
func (p *parser) selectType(in *wasm.Instr) {
	in.Op = wasm.OpSelectTyped
	in.Type = 0
	types := p.valTypes("result", nil)
	if len(types) == 1 {
		in.Type = types[0]
	}
}

var catchForms = []wasm.Catch{{}, {Ref: true}, {All: true}, {All: true, Ref: true}}

// catches consumes the clauses of a try_table, and appends them.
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
	in.Value = offset
	in.Align = uint8(bits.TrailingZeros64(align))
	return hasOffset || hasAlign
}

// memArgLane consumes an optional memory, an optional offset and alignment, and a lane. A number
// at the start is the memory if more follows it, and otherwise the lane.
func (p *parser) memArgLane(in *wasm.Instr, info *wasm.OpInfo) {
	start := p.Lexer
	startsWithNumber := p.IsUint()
	in.X = p.optionalIndex(memorySpace)
	hasMemArg := p.memArg(in, info)
	moreFollows := hasMemArg || p.IsUint()
	if startsWithNumber && !moreFollows {
		p.Lexer = start
		in.X = 0
	}
	in.Lane = uint8(p.Uint(8, aLane))
}

func (p *parser) shuffleLane(int) uint64 {
	if bytes.ContainsAny(p.Text(), "+-.n") { // a signed number, a fraction, inf or nan
		p.Fail("i8 constant out of range: %s, expected %s", lex.Excerpt(p.Text()), aLane)
	}
	return p.Uint(8, aLane)
}

// countLanes checks that the wanted number of literals comes next, without consuming them, so that
// a missing or an extra lane is reported as such.
func (p *parser) countLanes(want int, problem string) {
	ahead := p.Lexer
	count := 0
	for ahead.IsNumber() {
		count++
		ahead.Next()
	}
	_, isOp := ops[string(ahead.Text())]
	looksLikeBadNumber := ahead.Kind == lex.Word && !isOp
	if count < want && looksLikeBadNumber {
		ahead.Unexpected("a number")
	}
	if count != want {
		p.Fail("%s: %d, expected %d", problem, count, want)
	}
}
