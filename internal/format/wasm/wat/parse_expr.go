package wat

import (
	"bytes"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An expression mixes two notations. Flat instructions are in the order of the binary format, as
// in "i32.const 1 drop". A folded instruction is a list that has its operands inside it, as in
// "(drop (i32.const 1))".
//
// The parser is a loop over a stack of the constructs that are open. Each step consumes one
// instruction, one clause or one closing parenthesis. A clause is an instruction that divides or
// ends a block, such as else or end.
//
// A folded instruction is read before its operands but must be emitted after them. So it is
// postponed: it is encoded into a second buffer, pending, which works as a stack, and moves to the
// code when its list closes. Each byte moves once, however deep the nesting.

// exprState is the state of the expression being parsed.
type exprState struct {
	code       []byte // the instructions emitted so far
	pending    []byte // the postponed instructions, the innermost last
	constructs []construct
	labels     []label    // of the open blocks, the innermost last
	instr      wasm.Instr // the result of immediates
	inFunction bool
	bodyHints  map[uint32]bool // whether a branch is likely, by its offset in code
}

// A construct is a block or a list that is still open.
type construct struct {
	form form
	op   wasm.Op // the instruction that began a block's current arm

	// These describe the postponed instruction of foldedOperands and foldedCondition.
	origin  origin
	pending int     // where it starts in exprState.pending
	label   binding // of an if, which comes into scope only after the condition
}

// An origin is what the source says about an instruction besides its encoding.
type origin struct {
	at     int
	hinted bool // a branch hint precedes it
	likely bool // what the hint says
}

// A form says where in the grammar a construct is, and so what may come next.
type form uint8

const (
	outermost       form = iota // the expression itself
	flatBlock                   // block ... end
	foldedBlock                 // (block ...), (loop ...) or (try_table ...)
	foldedOperands              // (op ...), for an instruction that opens no block
	foldedCondition             // (if ...), before its (then ...)
	betweenArms                 // (if ...) or (try ...), directly inside the list
	foldedArm                   // (then ...), (else ...), (do ...), (catch ...) or (catch_all ...)
)

const anInstruction = "an instruction"

// constant returns the expression that consists of one instruction.
func constant(in *wasm.Instr) wasm.Expr {
	return wasm.Expr{Code: append(binary.AppendInstr(nil, in), byte(wasm.OpEnd))}
}

// expr consumes instructions up to a closing parenthesis, which it does not consume.
func (p *parser) expr() wasm.Expr {
	p.beginExpr()
	for len(p.constructs) > 1 || p.Kind != lex.Close {
		p.step()
	}
	return p.endExpr(p.Start)
}

// foldedExpr consumes one folded instruction.
func (p *parser) foldedExpr() wasm.Expr {
	at := p.Start
	if p.Kind != lex.Open {
		p.Unexpected("an expression such as (i32.const 0)")
	}
	p.beginExpr()
	p.step()
	for len(p.constructs) > 1 {
		p.step()
	}
	return p.endExpr(at)
}

func (p *parser) beginExpr() {
	p.spendMemory(exprBytes)
	p.code = p.code[:0]
	p.constructs = append(p.constructs[:0], construct{form: outermost})
}

func (p *parser) endExpr(at int) wasm.Expr {
	p.emitEnd(at)
	expr := wasm.Expr{Code: bytes.Clone(p.code)}
	p.sourceMap.endExpr(expr)
	return expr
}

// step consumes one instruction, one clause or one closing parenthesis.
func (p *parser) step() {
	if len(p.constructs) > p.deepest {
		p.deepest++
		p.spendMemory(constructBytes)
	}
	top := &p.constructs[len(p.constructs)-1]
	switch {
	case top.form == betweenArms:
		p.foldedClause(top)
	case top.form == foldedCondition && p.IsList("then"):
		p.enterList()
		p.emitPostponed(top)
		p.pushLabel(top.label)
		top.form = betweenArms
		p.constructs = append(p.constructs, construct{form: foldedArm})
	case p.Kind == lex.Close:
		p.closeConstruct(top)
	default:
		p.instruction(top)
	}
}

// instruction consumes one instruction and its immediates. Of a folded one it also consumes the
// opening parenthesis.
func (p *parser) instruction(top *construct) {
	var from origin
	if p.Kind == lex.Annotation {
		from = p.branchHint()
	}
	folded := p.Kind == lex.Open
	if folded {
		p.Next()
	} else if top.form == foldedOperands || top.form == foldedCondition {
		p.Unexpected("a folded instruction or )")
	}
	from.at = p.Start
	op, found := ops[string(p.Text())]
	if !found {
		p.Unexpected(anInstruction)
	}
	takesHint := op == wasm.OpIf || op == wasm.OpBrIf
	if from.hinted && !takesHint {
		p.Fail("@%s annotation: invalid target %s, expected if or br_if", hintAnnotation, op)
	}
	if op.IsClause() {
		continuesTop := top.form == flatBlock && op.Continues(top.op)
		if folded || !continuesTop {
			p.Unexpected(anInstruction)
		}
	}
	p.Next()

	switch {
	case op.IsClause():
		p.flatClause(top, op, from)
	case op.OpensBlock():
		p.openBlock(op, from, folded)
	case folded:
		in := p.immediates(op)
		p.postpone(construct{form: foldedOperands, origin: from}, in)
	default:
		in := p.immediates(op)
		p.emit(in, from)
	}
}

// openBlock consumes the label and the immediates of a block, and opens it.
func (p *parser) openBlock(op wasm.Op, from origin, folded bool) {
	label := p.binding()
	in := p.immediates(op)
	if folded && op == wasm.OpIf {
		p.postpone(construct{form: foldedCondition, op: op, origin: from, label: label}, in)
		return
	}
	p.emit(in, from)
	p.pushLabel(label)
	switch {
	case !folded:
		p.constructs = append(p.constructs, construct{form: flatBlock, op: op})
	case op == wasm.OpTry:
		p.OpenList("do")
		p.constructs = append(p.constructs, construct{form: betweenArms, op: op}, construct{form: foldedArm})
	default:
		p.constructs = append(p.constructs, construct{form: foldedBlock})
	}
}

// flatClause consumes what follows the keyword of a clause in a flat block. That may start with the
// block's label, but the index after delegate, or a single one after catch, is an immediate.
func (p *parser) flatClause(top *construct, op wasm.Op, from origin) {
	immediateIsNext := op == wasm.OpDelegate || op == wasm.OpCatch && !p.isIndexPair()
	if !immediateIsNext {
		p.repeatLabel()
	}
	p.clause(top, op, from)
}

// clause consumes the immediates of a clause of the block top, and emits the clause. If that ends
// the block, it pops top.
func (p *parser) clause(top *construct, op wasm.Op, from origin) {
	top.op = op
	if op.EndsBlock() {
		p.popLabel() // first, since delegate counts from outside its try
		p.popConstruct()
	}
	p.emit(p.immediates(op), from)
}

// foldedClause consumes the start of the next arm of a folded if or try, or else the block's end.
func (p *parser) foldedClause(top *construct) {
	if p.Kind == lex.Close {
		p.closeConstruct(top)
		return
	}
	op, found := ops[string(p.Head())]
	beginsClause := found && op != wasm.OpEnd
	if !beginsClause || !op.Continues(top.op) {
		p.Unexpected("the block's next clause or )")
	}
	at := p.enterList()
	p.clause(top, op, origin{at: at})
	if op == wasm.OpDelegate {
		p.CloseList() // of the delegate
		p.CloseList() // of the try, which it ends
	} else {
		p.constructs = append(p.constructs, construct{form: foldedArm})
	}
}

// closeConstruct consumes the closing parenthesis of top.
func (p *parser) closeConstruct(top *construct) {
	switch top.form {
	case flatBlock:
		p.Unexpected("end")
	case foldedCondition:
		p.Unexpected("(then ...)")
	case foldedOperands:
		p.emitPostponed(top)
	case foldedBlock, betweenArms:
		p.popLabel()
		p.emitEnd(p.Start)
	}
	p.popConstruct()
	p.Next()
}

func (p *parser) popConstruct() { p.constructs = p.constructs[:len(p.constructs)-1] }

func (p *parser) emit(in *wasm.Instr, from origin) {
	p.recordOrigin(from)
	p.code = binary.AppendInstr(p.code, in)
}

func (p *parser) emitEnd(at int) { p.emit(p.immediates(wasm.OpEnd), origin{at: at}) }

// postpone opens c, and sets aside its instruction until the operands have been emitted.
func (p *parser) postpone(c construct, in *wasm.Instr) {
	c.pending = len(p.pending)
	p.pending = binary.AppendInstr(p.pending, in)
	p.constructs = append(p.constructs, c)
}

// emitPostponed emits the instruction that c has set aside.
func (p *parser) emitPostponed(c *construct) {
	p.recordOrigin(c.origin)
	p.code = append(p.code, p.pending[c.pending:]...)
	p.pending = p.pending[:c.pending]
}

// recordOrigin records the origin of the instruction that is about to be emitted.
func (p *parser) recordOrigin(from origin) {
	p.sourceMap.addInstruction(len(p.code), from.at)
	if from.hinted {
		put(&p.bodyHints, uint32(len(p.code)), from.likely)
	}
}
