package wat

import (
	"bytes"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// body is the state of the expression being parsed. Nesting lives in frames,
// never on Go's stack. A folded instruction is encoded when it is read and
// waits in pending until its operands are in code, so each byte moves once.
type body struct {
	code, pending []byte
	frames        []frame
	labels        []label
	instr         wasm.Instr
	inFunction    bool
	bodyHints     map[uint32]bool // by offset in code
}

// A frame is a construct that is still open.
type frame struct {
	form    form
	op      wasm.Op // the instruction, or a block's latest clause
	origin  origin
	pending int     // where the instruction waits, for operands and condition
	label   binding // for condition, which the label does not cover
}

// An origin is what the source says of an instruction besides its encoding.
type origin struct {
	at             int
	hinted, likely bool
}

type form uint8

const (
	outermost   form = iota
	flatBlock        // block ... end
	foldedBlock      // (block ...)
	operands         // (op ...)
	condition        // (if ... before its (then
	clauses          // (if ...) or (try ...), between its parts
	part             // (then ...), (else ...), (do ...) or (catch ...)
)

const anInstruction = "an instruction"

// constant returns the expression that consists of one instruction.
func constant(in *wasm.Instr) wasm.Expr {
	return wasm.Expr{Code: append(binary.AppendInstr(nil, in), byte(wasm.OpEnd))}
}

// expr consumes instructions up to a ), which it leaves.
func (p *parser) expr() wasm.Expr {
	p.beginExpr()
	for len(p.frames) > 1 || p.Kind != lex.Close {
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
	for p.step(); len(p.frames) > 1; {
		p.step()
	}
	return p.endExpr(at)
}

func (p *parser) beginExpr() {
	p.afford(exprBytes)
	p.code, p.frames = p.code[:0], append(p.frames[:0], frame{form: outermost})
}

func (p *parser) endExpr(at int) wasm.Expr {
	p.emitEnd(at)
	expr := wasm.Expr{Code: bytes.Clone(p.code)}
	p.trace.endExpr(expr)
	return expr
}

// step consumes one instruction, or one end of a folded construct.
func (p *parser) step() {
	if len(p.frames) > p.deepest {
		p.deepest++
		p.afford(frameBytes)
	}
	top := &p.frames[len(p.frames)-1]
	switch {
	case top.form == clauses:
		p.foldedClause(top)
	case top.form == condition && p.AcceptList("then"):
		p.release(top)
		p.pushLabel(top.label)
		top.form = clauses
		p.frames = append(p.frames, frame{form: part})
	case p.Kind == lex.Close:
		p.closeFrame(top)
	default:
		p.instruction(top)
	}
}

func (p *parser) instruction(top *frame) {
	var from origin
	if p.Kind == lex.Annotation {
		from = p.branchHint()
	}
	folded := p.Kind == lex.Open
	if folded {
		p.Next()
	} else if top.form == operands || top.form == condition {
		p.Unexpected("a folded instruction or )")
	}
	from.at = p.Start
	op, found := ops[string(p.Text())]
	switch {
	case !found:
		p.Unexpected(anInstruction)
	case from.hinted && op != wasm.OpIf && op != wasm.OpBrIf:
		p.Fail("@%s annotation: invalid target %s, expected if or br_if", hintAnnotation, op)
	case op.IsClause() && (folded || top.form != flatBlock || !op.Continues(top.op)):
		p.Unexpected(anInstruction)
	}
	p.Next()
	switch {
	case op.IsClause():
		p.flatClause(top, op, from)
	case op.OpensBlock():
		p.openBlock(op, from, folded)
	case folded:
		p.hold(frame{form: operands, origin: from}, p.immediates(op))
	default:
		p.emit(p.immediates(op), from)
	}
}

func (p *parser) openBlock(op wasm.Op, from origin, folded bool) {
	label := p.binding()
	in := p.immediates(op)
	if folded && op == wasm.OpIf {
		p.hold(frame{form: condition, op: op, origin: from, label: label}, in)
		return
	}
	p.emit(in, from)
	p.pushLabel(label)
	switch {
	case !folded:
		p.frames = append(p.frames, frame{form: flatBlock, op: op})
	case op == wasm.OpTry:
		p.OpenList("do")
		p.frames = append(p.frames, frame{form: clauses, op: op}, frame{form: part})
	default:
		p.frames = append(p.frames, frame{form: foldedBlock})
	}
}

func (p *parser) flatClause(top *frame, op wasm.Op, from origin) {
	if op != wasm.OpDelegate && (op != wasm.OpCatch || p.isIndexPair()) {
		p.repeatLabel()
	}
	p.clause(top, op, from)
}

// clause emits a clause of the block top, and pops that if the clause ends it.
func (p *parser) clause(top *frame, op wasm.Op, from origin) {
	top.op = op
	if op.EndsBlock() {
		p.popLabel() // first, since delegate counts from outside its try
		p.popFrame()
	}
	p.emit(p.immediates(op), from)
}

func (p *parser) foldedClause(top *frame) {
	if p.Kind == lex.Close {
		p.closeFrame(top)
		return
	}
	op, found := ops[string(p.Head())]
	if !found || op == wasm.OpEnd || !op.Continues(top.op) {
		p.Unexpected("the block's next clause or )")
	}
	p.clause(top, op, origin{at: p.enterList()})
	if op == wasm.OpDelegate {
		p.CloseList()
		p.CloseList()
	} else {
		p.frames = append(p.frames, frame{form: part})
	}
}

// closeFrame consumes the ) of top.
func (p *parser) closeFrame(top *frame) {
	switch top.form {
	case flatBlock:
		p.Unexpected("end")
	case condition:
		p.Unexpected("(then ...)")
	case operands:
		p.release(top)
	case foldedBlock, clauses:
		p.popLabel()
		p.emitEnd(p.Start)
	}
	p.popFrame()
	p.Next()
}

func (p *parser) popFrame() { p.frames = p.frames[:len(p.frames)-1] }

func (p *parser) emit(in *wasm.Instr, from origin) {
	p.note(from)
	p.code = binary.AppendInstr(p.code, in)
}

func (p *parser) emitEnd(at int) { p.emit(p.immediates(wasm.OpEnd), origin{at: at}) }

// hold opens f, whose instruction follows what is inside it.
func (p *parser) hold(f frame, in *wasm.Instr) {
	f.pending = len(p.pending)
	p.pending = binary.AppendInstr(p.pending, in)
	p.frames = append(p.frames, f)
}

// release emits the instruction that f holds.
func (p *parser) release(f *frame) {
	p.note(f.origin)
	p.code = append(p.code, p.pending[f.pending:]...)
	p.pending = p.pending[:f.pending]
}

// note records the origin of the instruction that is about to be emitted.
func (p *parser) note(from origin) {
	p.trace.instruction(len(p.code), from.at)
	if from.hinted {
		put(&p.bodyHints, uint32(len(p.code)), from.likely)
	}
}
