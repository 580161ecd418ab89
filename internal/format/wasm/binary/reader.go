package binary

import "github.com/tamarack/tamarack/internal/format/wasm"

// A Reader decodes the instructions of an expression, one at a time. It checks
// each one's encoding but not how they nest. A copy reads on independently.
type Reader struct {
	cursor
}

// NewReader returns a Reader at the start of e.
func NewReader(e wasm.Expr) Reader {
	return Reader{cursor{data: e.Code, base: e.Offset}}
}

// Offset returns where the next instruction starts in the module.
func (r *Reader) Offset() uint32 { return r.offset() }

// Done reports whether nothing is left to read.
func (r *Reader) Done() bool { return r.pos >= len(r.data) }

// oneByteImmediates gives the form of the immediates for each first byte of an instruction. It is
// the only column of the instruction table that Next usually needs, and fits in four cache lines.
var oneByteImmediates = func() (forms [256]wasm.Immediates) {
	for opcode := range forms {
		forms[opcode] = notAnOp
		if op, ok := wasm.LookupOp(0, uint32(opcode)); ok {
			forms[opcode] = op.Info().Immediates
		}
	}
	return forms
}()

// notAnOp marks a prefix or an illegal opcode.
const notAnOp wasm.Immediates = 0xff

// Next decodes the next instruction into in, reusing the storage of its Labels
// and Catches. Its error is an *Error.
func (r *Reader) Next(in *wasm.Instr) error {
	// Most instructions are one byte of opcode and at most two immediates of one byte each. They
	// cannot be malformed, and are decoded here. All others go on to instr.
	pos := r.pos
	if pos+2 < len(r.data) {
		next := r.data[pos : pos+3]
		in.Op = wasm.Op(next[0])
		form := oneByteImmediates[next[0]]
		first := next[1]
		switch {
		case form == wasm.ImmNone:
			r.pos = pos + 1
			return nil
		case first >= lebMore:
		// The first immediate has several bytes.
		case form <= wasm.ImmElem: // a single index
			in.X = uint32(first)
			r.pos = pos + 2
			return nil
		case form == wasm.ImmI32:
			in.Value = uint64(uint32(signedDigit(first)))
			r.pos = pos + 2
			return nil
		case form == wasm.ImmI64:
			in.Value = uint64(signedDigit(first))
			r.pos = pos + 2
			return nil
		case form == wasm.ImmBlock && first == codeEmptyBlock:
			in.Block = wasm.BlockType{}
			r.pos = pos + 2
			return nil
		case form == wasm.ImmMemArg && first < memArgIndexed && next[2] < lebMore:
			in.Align = first
			in.X = 0
			in.Value = uint64(next[2])
			r.pos = pos + 3
			return nil
		}
	}
	r.instr(in)
	if r.err != nil {
		return r.err
	}
	return nil
}

// instr decodes any instruction, with every check.
func (c *cursor) instr(in *wasm.Instr) {
	if c.pos >= len(c.data) {
		c.fail(c.pos, "%s: END opcode expected", unexpectedEnd)
		return
	}
	opcode := c.data[c.pos]
	c.pos++
	in.Op = wasm.Op(opcode)
	form := oneByteImmediates[opcode]
	if form == notAnOp {
		in.Op = c.prefixedOp(opcode)
		form = in.Op.Info().Immediates
	}

	switch form {
	case wasm.ImmNone:
	case wasm.ImmLabel, wasm.ImmFunc, wasm.ImmType, wasm.ImmLocal, wasm.ImmGlobal,
		wasm.ImmTable, wasm.ImmMemory, wasm.ImmTag, wasm.ImmData, wasm.ImmElem:
		in.X = c.u32("an index")
	case wasm.ImmTypeTable, wasm.ImmElemTable, wasm.ImmDataMemory, wasm.ImmTableTable, wasm.ImmMemoryMemory,
		wasm.ImmTypeType, wasm.ImmTypeField, wasm.ImmTypeData, wasm.ImmTypeElem, wasm.ImmTypeCount:
		in.X = c.u32("an index")
		in.Y = c.u32("an index")
	case wasm.ImmBlock:
		in.Block = c.blockType()
	case wasm.ImmTryTable:
		in.Block = c.blockType()
		in.Catches = in.Catches[:0]
		for n := c.length("the number of catch clauses"); n > 0 && c.err == nil; n-- {
			in.Catches = append(in.Catches, c.catch())
		}
	case wasm.ImmBrTable:
		in.Labels = in.Labels[:0]
		for n := c.length("the number of labels"); n > 0 && c.err == nil; n-- {
			in.Labels = append(in.Labels, c.u32("a label"))
		}
		in.X = c.u32("a label")
	case wasm.ImmMemArg:
		c.memArg(in)
	case wasm.ImmMemArgLane:
		c.memArg(in)
		in.Lane = c.byte("a lane index")
	case wasm.ImmLane:
		in.Lane = c.byte("a lane index")
	case wasm.ImmFence:
		c.flags(0, "memory ordering")
	case wasm.ImmI32:
		in.Value = uint64(uint32(c.signed(32, "a constant")))
	case wasm.ImmI64:
		in.Value = uint64(c.signed(64, "a constant"))
	case wasm.ImmF32:
		in.Value = c.fixed(4, "a constant of 4 bytes")
	case wasm.ImmF64:
		in.Value = c.fixed(8, "a constant of 8 bytes")
	case wasm.ImmV128, wasm.ImmShuffle:
		in.Value = c.fixed(8, "an immediate of 16 bytes")
		in.High = c.fixed(8, "an immediate of 16 bytes")
	case wasm.ImmSelect:
		n := c.length("the number of types")
		for i := 0; i < n && c.err == nil; i++ {
			in.Type = c.valType()
		}
		if n != 1 {
			in.Type = 0 // well formed, but for the validator to reject
		}
	case wasm.ImmHeapType, wasm.ImmCast, wasm.ImmCastNull:
		in.Type = wasm.Ref(c.heapType(), form != wasm.ImmCast)
	case wasm.ImmBrOnCast:
		flags := c.flags(castFromNull|castToNull, "br_on_cast flags")
		in.X = c.u32("a label")
		in.From = wasm.Ref(c.heapType(), flags&castFromNull != 0)
		in.Type = wasm.Ref(c.heapType(), flags&castToNull != 0)
	}
}

// prefixedOp reads the rest of an opcode whose first byte is not an instruction.
func (c *cursor) prefixedOp(prefix byte) wasm.Op {
	start := c.pos - 1
	if prefix < wasm.PrefixGC || prefix > wasm.PrefixAtomic {
		c.fail(start, "illegal opcode %02x", prefix)
		return wasm.OpUnreachable
	}
	opcode := c.u32("an opcode")
	op, ok := wasm.LookupOp(prefix, opcode)
	if !ok {
		c.fail(start, "illegal opcode %02x %02x", prefix, opcode)
	}
	return op
}

// memArg reads the alignment, the optional memory and the offset of a memory access.
func (c *cursor) memArg(in *wasm.Instr) {
	start := c.pos
	flags := c.u32("an alignment")
	if flags >= 2*memArgIndexed {
		c.fail(start, "malformed memop flags: found %#x, expected less than %#x", flags, 2*memArgIndexed)
	}
	in.Align = uint8(flags &^ memArgIndexed)
	in.X = 0
	if flags&memArgIndexed != 0 {
		in.X = c.u32("a memory index")
	}
	in.Value = c.unsigned(64, "an offset")
}

func (c *cursor) catch() wasm.Catch {
	flags := c.flags(catchRef|catchAll, "catch clause")
	clause := wasm.Catch{All: flags&catchAll != 0, Ref: flags&catchRef != 0}
	if !clause.All {
		clause.Tag = c.u32("a tag index")
	}
	clause.Label = c.u32("a label")
	return clause
}

// expr reads instructions up to the end that closes the expression.
func (c *cursor) expr() wasm.Expr {
	start := c.pos
	var in wasm.Instr
	// For each open block, arms holds the instruction that began its current arm.
	arms := make([]wasm.Op, 1, 8)
	arms[0] = wasm.OpBlock
	for len(arms) > 0 && c.err == nil {
		pos := c.pos
		c.instr(&in)
		switch {
		case in.Op.OpensBlock():
			arms = append(arms, in.Op)
		case in.Op.IsClause():
			innermost := len(arms) - 1
			if !in.Op.Continues(arms[innermost]) {
				c.fail(pos, "END opcode expected, found %s", in.Op)
			}
			arms[innermost] = in.Op
			if in.Op.EndsBlock() {
				arms = arms[:innermost]
			}
		}
	}
	return wasm.Expr{Code: c.since(start), Offset: c.base + uint32(start)}
}
