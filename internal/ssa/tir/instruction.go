package tir

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A definition is a name on the left of an instruction, and its type if written.
type definition struct {
	name token
	t    ssa.Type
}

func (p *parser) definition() definition {
	d := definition{name: p.expect(value, "a name such as %x")}
	if p.accept(":") {
		d.t = p.valueType()
	}
	return d
}

// definitions reads the names that an instruction defines, with the equals sign, if there are any.
func (p *parser) definitions() (defined []definition) {
	if p.token.kind != value {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		defined = append(defined, p.definition())
	}
	p.require("=")
	return defined
}

// instruction reads one line of a block.
func (p *parser) instruction() {
	first := p.token
	defined := p.definitions()
	name := p.expect(word, "an instruction")
	inst := p.operation(name)
	// A call's names belong to the Result instructions after it. Any other name is the instruction's own.
	var own definition
	var results []definition
	if inst.Op.Has(ssa.IsCall) && !inst.Op.Has(ssa.Terminator) {
		results = defined
	} else {
		own = p.ownValue(&inst, name, defined)
	}
	args, labels := p.operands(&inst)
	if inst.Op.Has(ssa.Terminator) {
		targets := p.targets(inst.Op, len(args) > 0)
		p.exits = append(p.exits, exit{p.block, targets})
	}
	inst.Pos = p.position(first)
	v := p.emit(own.name, inst)
	p.f.SetArgs(v, args)
	if inst.Op == ssa.Phi {
		p.phis = append(p.phis, phi{block: p.block, value: v, name: name, labels: labels})
	}
	if p.module != nil && inst.Op == ssa.Call {
		callee := p.module.Symbols[inst.Index()]
		results = p.typeResults(name, results, callee.Signature.Results)
	}
	p.emitResults(v, results)
	if !p.is("}") {
		p.endOfLine()
	}
}

// operation returns the instruction that name stands for, with the immediates that follow.
func (p *parser) operation(name token) ssa.Inst {
	form, ok := formNamed(name.text)
	if !ok || p.isImplicit(form.Op) {
		p.failAt(name, "unknown instruction %v%s", name, advice(name.text))
	}
	if p.module != nil && !form.Op.ExistsAt(ssa.Portable) {
		p.failAt(name, "%v is internal to the runtime; a module cannot use it", name)
	}
	inst := ssa.Inst{Op: form.Op, Shape: form.Shape}
	p.immediates(&inst)
	if fault := typing.Fault(p.f, &inst); fault != "" {
		p.failAt(name, "%s", fault)
	}
	return inst
}

// isImplicit reports whether op is never written on a line of its own.
func (p *parser) isImplicit(op ssa.Op) bool {
	if op == ssa.Param {
		return p.module != nil
	}
	return op.Floats() || op == ssa.Result
}

func (p *parser) emitResults(call ssa.Value, defined []definition) {
	for i, d := range defined {
		if d.t == ssa.Void {
			p.failAt(d.name, "%v needs a type, as in %v: i32", d.name, d.name)
		}
		result := ssa.Inst{Op: ssa.Result, Type: d.t, Imm: uint64(i), Args: [3]ssa.Value{call}}
		result.Pos = p.f.Inst(call).Pos
		p.emit(d.name, result)
	}
}

// maxUnnamed keeps the values of a function in proportion to its text.
const maxUnnamed = 8

// typeResults completes what a call defines from what its callee returns. A call
// may name none of its results, if they are few.
func (p *parser) typeResults(call token, defined []definition, results []ssa.Type) []definition {
	switch {
	case defined == nil && len(results) <= maxUnnamed:
		defined = make([]definition, len(results))
	case defined == nil:
		p.failAt(call, "the callee has %d results, and a call must name them if there are more than %d", len(results), maxUnnamed)
	case len(defined) != len(results):
		p.failAt(call, "the callee has %d results, not %d", len(results), len(defined))
	}
	for i, t := range results {
		defined[i].t = cmp.Or(defined[i].t, t)
	}
	return defined
}

// ownValue sets the type of an instruction that defines at most one value.
func (p *parser) ownValue(inst *ssa.Inst, name token, defined []definition) (own definition) {
	rule, _ := typing.In(p.f, inst)
	usual, hasUsual := rule.Usual(inst)
	switch {
	case len(defined) > 0 && hasUsual && usual == ssa.Void:
		p.failAt(defined[0].name, "%v gives no value", name)
	case len(defined) > 1:
		p.failAt(defined[1].name, "%v gives only one value", name)
	case len(defined) == 1:
		own = defined[0]
	}
	inst.Type = own.t
	if inst.Type == ssa.Void {
		if !hasUsual {
			p.failAt(name, "the value of %v needs a type, as in %%x: i32 = %v", name, name)
		}
		inst.Type = usual
	}
	return own
}

// hasOperands reports whether operands of op are to be read next.
func (p *parser) hasOperands(op ssa.Op) bool {
	if arity := op.Info().Arity; arity != ssa.List {
		return arity > 0
	}
	if op == ssa.Phi && p.module != nil {
		return true
	}
	return p.token.kind == word || p.token.kind == value
}

// operands reads those of inst and, for a phi, the label before each.
func (p *parser) operands(inst *ssa.Inst) (args []ssa.Value, labels []token) {
	// A constant's type may depend on the number of operands, so constants are made last.
	type pending struct {
		index int
		literal
	}
	var constants []pending
	arity := int(inst.Op.Info().Arity)
	more := p.hasOperands(inst.Op)
	for more {
		if inst.Op == ssa.Phi {
			labels = append(labels, p.expect(word, "the label of a predecessor"))
			p.require(":")
		}
		switch {
		case p.token.kind == value:
			args = append(args, p.value(p.token))
			p.next()
		case p.module == nil && p.accept("context"):
			args = append(args, p.f.Context())
		default:
			constants = append(constants, pending{len(args), p.literal()})
			args = append(args, ssa.None)
		}
		switch {
		case arity == ssa.List:
			more = p.accept(",")
		case len(args) < arity:
			p.require(",")
		default:
			more = false
		}
	}
	for _, c := range constants {
		args[c.index] = p.constant(c.literal, bareType(p.f, inst, c.index, len(args)))
	}
	return args, labels
}

// value returns the value of a name, which need not be defined yet.
func (p *parser) value(name token) ssa.Value {
	v, known := p.values[name.text]
	if !known {
		v = p.f.Add(ssa.Inst{})
		p.values[name.text] = v
		p.mentions = append(p.mentions, name)
	}
	return v
}

// emit appends inst to the block, under a name if one is given.
func (p *parser) emit(name token, inst ssa.Inst) (v ssa.Value) {
	if name.kind == value {
		v = p.value(name)
	} else {
		v = p.f.Add(ssa.Inst{})
	}
	if p.f.Inst(v).Op != ssa.Invalid {
		p.failAt(name, "%v is defined twice", name)
	}
	*p.f.Inst(v) = inst
	p.block.Insts = append(p.block.Insts, v)
	return v
}

// position reads "@offset", with "from offset" for each inlined call around it. If there is
// none, the position is that of a token in this text.
func (p *parser) position(otherwise token) ssa.Pos {
	var offsets []uint32
	for more := p.module == nil && p.accept("@"); more; more = p.accept("from") {
		at := p.token
		offset := p.unsigned(32)
		if offset >= uint64(ssa.FirstInlined) {
			p.failAt(at, "the position %v is too large", at)
		}
		offsets = append(offsets, uint32(offset))
	}
	if offsets == nil {
		return ssa.Pos(otherwise.start)
	}
	// The last offset is the outermost call. Each before it becomes an inlined body of one byte.
	pos := ssa.Pos(offsets[len(offsets)-1])
	for i := len(offsets) - 2; i >= 0; i-- {
		start := ssa.FirstInlined + ssa.Pos(len(p.f.Inlined))
		p.f.Inlined = append(p.f.Inlined, ssa.Inlining{Start: start, Offset: offsets[i], Call: pos})
		pos = start
	}
	return pos
}
