package wat

import (
	"fmt"
	"strconv"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An openBlock is a block whose end has not been printed.
type openBlock struct {
	op wasm.Op // the instruction, or its latest clause
	id string  // of its label, if that has one
}

// constant writes an expression within a line: folded if it is one
// instruction, else flat, and then in a list if keyword is not empty.
func (p *printer) constant(keyword string, e wasm.Expr) {
	r, in := binary.NewReader(e), &p.instr
	if r.Next(in) == nil && !in.Op.IsClause() && !in.Op.OpensBlock() &&
		string(e.Code[r.Offset()-e.Offset:]) == justEnd {
		p.open(in.Op.String())
		p.immediates(in)
		p.close()
		return
	}
	if keyword != "" {
		p.open(keyword)
		defer p.close()
	}
	if err := p.instructions(e, false); err != nil {
		p.fail(err)
	}
}

// justEnd is the code of an empty expression.
const justEnd = string(rune(wasm.OpEnd))

// instructions writes all of e but its final end. In a function's body each
// instruction gets a line.
func (p *printer) instructions(e wasm.Expr, isBody bool) error {
	r, in := binary.NewReader(e), &p.instr
	base := p.depth
	defer func() { p.depth, p.blocks = base, p.blocks[:0] }()
	for {
		offset := r.Offset()
		if err := r.Next(in); err != nil {
			return err
		}
		if p.beforeInstruction != nil {
			p.beforeInstruction(offset)
		}
		depth := len(p.blocks)
		if in.Op.IsClause() {
			if depth == 0 && in.Op == wasm.OpEnd && r.Done() {
				return nil
			}
			if depth--; depth < 0 || !in.Op.Continues(p.blocks[depth].op) {
				return &binary.Error{Offset: offset, Message: fmt.Sprintf("unexpected %s: it continues no open block", in.Op)}
			}
			if p.blocks[depth].op = in.Op; in.Op.EndsBlock() {
				p.blocks = p.blocks[:depth]
			}
		}
		if p.depth = base + depth; isBody {
			p.hint(offset)
			p.line(in.Op.Info().Name)
		} else {
			p.word(in.Op.Info().Name)
		}
		if in.Op.OpensBlock() {
			p.openBlock(in)
		} else {
			p.immediates(in)
		}
	}
}

func (p *printer) hint(offset uint32) {
	if p.hints == nil {
		return
	}
	if likely, hinted := p.hints[offset]; likely {
		p.line("(@" + hintAnnotation + ` "\01")`)
	} else if hinted {
		p.line("(@" + hintAnnotation + ` "\00")`)
	}
}

// openBlock writes what follows a block's keyword. A label with no name gets
// its depth in a comment, which its uses repeat.
func (p *printer) openBlock(in *wasm.Instr) {
	id, named := p.ids[labelSpace][p.defined[labelSpace]]
	p.defined[labelSpace]++
	if named {
		p.bind(id)
	} else {
		p.depthComment(len(p.blocks) + 1)
	}
	if in.Block.HasIndex {
		p.typeUse(in.Block.Index, nil)
	} else if in.Block.Result != 0 {
		p.valTypes("result", []wasm.ValType{in.Block.Result}, nil)
	}
	if in.Op == wasm.OpTryTable {
		p.catches(in.Catches)
	}
	p.blocks = append(p.blocks, openBlock{op: in.Op, id: id.id})
}

func (p *printer) catches(catches []wasm.Catch) {
	for _, catch := range catches {
		p.open(catchKeyword(catch))
		if !catch.All {
			p.index(tagSpace, catch.Tag)
		}
		p.label(catch.Label)
		p.close()
	}
}

func (p *printer) label(outward uint32) {
	depth := int64(len(p.blocks)) - int64(outward)
	if depth > 0 && p.blocks[depth-1].id != "" {
		p.refer(p.blocks[depth-1].id)
		return
	}
	if p.number(" ", uint64(outward)); depth > 0 {
		p.depthComment(int(depth))
	}
}

func (p *printer) depthComment(depth int) {
	p.number(" (;@", uint64(depth))
	p.text(";)")
}

// immediates writes those of an instruction that opens no block.
func (p *printer) immediates(in *wasm.Instr) {
	switch info := in.Op.Info(); info.Immediates {
	case wasm.ImmNone, wasm.ImmFence:
	case wasm.ImmTypeTable:
		p.optionalIndex(tableSpace, in.Y)
		p.reference(typeSpace, in.X)
	case wasm.ImmTypeField:
		p.index(typeSpace, in.X)
		p.indexIn(p.fieldIDs[in.X], in.Y)
	case wasm.ImmTypeCount:
		p.index(typeSpace, in.X)
		p.number(" ", uint64(in.Y))
	case wasm.ImmBrTable:
		for i, label := range in.Labels {
			p.wrap(i)
			p.label(label)
		}
		p.label(in.X)
	case wasm.ImmMemArg:
		p.memArg(in, info)
	case wasm.ImmMemArgLane:
		p.memArg(in, info)
		p.number(" ", uint64(in.Lane))
	case wasm.ImmLane:
		p.number(" ", uint64(in.Lane))
	case wasm.ImmShuffle:
		for i := range 16 {
			p.number(" ", lex.LaneOf(in.Value, in.High, 8, i))
		}
	case wasm.ImmI32:
		p.out = strconv.AppendInt(append(p.out, ' '), int64(int32(in.Value)), 10)
	case wasm.ImmI64:
		p.out = strconv.AppendInt(append(p.out, ' '), int64(in.Value), 10)
	case wasm.ImmF32:
		p.out = lex.AppendFloat(append(p.out, ' '), in.Value, 32)
	case wasm.ImmF64:
		p.out = lex.AppendFloat(append(p.out, ' '), in.Value, 64)
	case wasm.ImmV128:
		p.word("i32x4")
		for i := range 4 {
			p.out = fmt.Appendf(p.out, " %#08x", lex.LaneOf(in.Value, in.High, 32, i))
		}
	case wasm.ImmSelect:
		if p.open("result"); in.Type != 0 {
			p.valType(in.Type)
		}
		p.close()
	case wasm.ImmHeapType:
		p.heapType(in.Type.Heap())
	case wasm.ImmCast, wasm.ImmCastNull:
		p.valType(in.Type)
	case wasm.ImmBrOnCast:
		p.label(in.X)
		p.valType(in.From)
		p.valType(in.Type)
	default:
		p.indices(in, indexSpaces[info.Immediates])
	}
}

func (p *printer) indices(in *wasm.Instr, spaces []space) {
	switch x := spaces[0]; {
	case len(spaces) == 1 && x.hasDefault():
		p.optionalIndex(x, in.X)
	case len(spaces) == 1:
		p.index(x, in.X)
	case x.hasDefault() && in.X == 0 && in.Y == 0:
	case !x.hasDefault() && spaces[1].hasDefault():
		p.optionalIndex(spaces[1], in.Y)
		p.index(x, in.X)
	default:
		p.index(x, in.X)
		p.index(spaces[1], in.Y)
	}
}

func (p *printer) optionalIndex(s space, index uint32) {
	if index != 0 {
		p.index(s, index)
	}
}

func (p *printer) memArg(in *wasm.Instr, info *wasm.OpInfo) {
	p.optionalIndex(memorySpace, in.X)
	if in.Value != 0 {
		p.number(" offset=", in.Value)
	}
	if align := uint64(1) << in.Align; align != uint64(info.Width) {
		p.number(" align=", align)
	}
}
