package wat

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// An openBlock is a block whose end has not been printed.
type openBlock struct {
	op wasm.Op // the instruction, or its latest clause
	id string  // of its label, if that has one
}

// constant writes an expression within a line. A single instruction is folded. Several are flat,
// and are wrapped in a list if keyword is not empty.
func (p *printer) constant(keyword string, e wasm.Expr) {
	in := &p.instr
	isSingle := readSingleInstr(e, in)
	if isSingle {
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

// readSingleInstr decodes the first instruction of e into in, and reports whether e is just that one
// and its final end.
func readSingleInstr(e wasm.Expr, in *wasm.Instr) bool {
	r := binary.NewReader(e)
	if err := r.Next(in); err != nil {
		return false
	}
	if in.Op.IsClause() || in.Op.OpensBlock() {
		return false
	}
	rest := e.Code[r.Offset()-e.Offset:]
	return string(rest) == emptyExpr
}

// emptyExpr is the code of an empty expression.
const emptyExpr = string(rune(wasm.OpEnd))

// instructions writes all of e but its final end. In a function's body each
// instruction gets a line.
func (p *printer) instructions(e wasm.Expr, isBody bool) error {
	r := binary.NewReader(e)
	in := &p.instr
	baseDepth := p.depth
	defer func() {
		p.depth = baseDepth
		p.blocks = p.blocks[:0]
	}()
	for {
		offset := r.Offset()
		if err := r.Next(in); err != nil {
			return err
		}
		if p.beforeInstruction != nil {
			p.beforeInstruction(offset)
		}
		nesting := len(p.blocks)
		if in.Op.IsClause() {
			isFinalEnd := nesting == 0 && in.Op == wasm.OpEnd && r.Done()
			if isFinalEnd {
				return nil
			}
			if err := p.continueBlock(in.Op, offset); err != nil {
				return err
			}
			nesting-- // a clause lines up with the start of its block
		}
		p.depth = baseDepth + nesting
		if isBody {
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

// continueBlock moves the innermost block on to its next arm, or pops it if the clause ends it.
func (p *printer) continueBlock(clause wasm.Op, offset uint32) error {
	last := len(p.blocks) - 1
	if last < 0 || !clause.Continues(p.blocks[last].op) {
		return &binary.Error{Offset: offset, Message: fmt.Sprintf("unexpected %s: it continues no open block", clause)}
	}
	p.blocks[last].op = clause
	if clause.EndsBlock() {
		p.blocks = p.blocks[:last]
	}
	return nil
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

// label writes the target of a branch, which lies so many blocks outward from the innermost.
func (p *printer) label(outward uint32) {
	depth := int64(len(p.blocks)) - int64(outward)
	if depth > 0 && p.blocks[depth-1].id != "" {
		p.refer(p.blocks[depth-1].id)
		return
	}
	p.number(" ", uint64(outward))
	if depth > 0 {
		p.depthComment(int(depth))
	}
}

func (p *printer) depthComment(depth int) {
	p.number(" (;@", uint64(depth))
	p.text(";)")
}
