package tir

import (
	"strconv"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// Parse returns the functions in src, which belong to no module and are yet to be
// verified. An instruction that has no position written gets its byte offset in
// src. The error is an *Error.
func Parse(src []byte) ([]*ssa.Func, error) {
	var funcs []*ssa.Func
	p := parser{scanner: newScanner(src), types: typing.Values}
	err := lex.Catch(func() {
		p.next()
		for p.skipNewlines(); p.token.kind != end; p.skipNewlines() {
			f := new(ssa.Func)
			f.Reset()
			f.NewBlock()
			p.function(f)
			funcs = append(funcs, f)
		}
	})
	if err != nil {
		return nil, err
	}
	return funcs, nil
}

type parser struct {
	scanner
	types   typing.Set  // those of values
	module  *ssa.Module // nil for bare functions
	symbols map[string]uint32
	body
}

// A body is the state of one function. A value exists from its first mention, as
// an Invalid instruction until it is defined; edges are made at the end.
type body struct {
	f        *ssa.Func
	block    *ssa.Block
	values   map[string]ssa.Value
	mentions []token // the first of each value
	labels   map[string]*ssa.Block
	exits    []exit
	phis     []phi
}

// function fills f, which has an empty entry block.
func (p *parser) function(f *ssa.Func) {
	p.body = body{f: f, block: f.Entry(), values: map[string]ssa.Value{}, labels: map[string]*ssa.Block{}}
	p.require("func")
	if !p.is("(") {
		f.Name = p.name()
	}
	f.Signature = p.signature(func(d definition, i int) {
		p.emit(d.name, ssa.Inst{Op: ssa.Param, Type: d.t, Imm: uint64(i), Pos: p.position(d.name)})
	}, nil)
	p.require("{")
	p.skipNewlines()
	if p.atLabel() {
		p.label()
	}
	for p.skipNewlines(); !p.is("}"); p.skipNewlines() {
		switch {
		case p.atLabel():
			p.requireFinished()
			p.block = p.f.NewBlock()
			p.label()
		case p.token.kind == end:
			p.unexpected(`"}"`)
		case p.finished():
			p.unexpected(`a label or "}" after a terminator`)
		default:
			p.instruction()
		}
	}
	p.requireFinished()
	p.next()
	for _, name := range p.mentions {
		if p.f.Inst(p.values[name.text]).Op == ssa.Invalid {
			p.failAt(name, "%v is not defined", name)
		}
	}
	p.connect()
	if f.IsPortable() {
		for name, v := range p.values {
			f.Source.Names[v] = name[1:]
		}
		for label, b := range p.labels {
			f.Source.Labels[b] = label
		}
	}
}

func (p *parser) name() string {
	if p.token.kind != quoted {
		return p.expect(word, "a name").text
	}
	return p.string()
}

func (p *parser) string() string {
	text, _ := strconv.Unquote(p.expect(quoted, "a string").text)
	return text
}

// signature reads parameters and results, and calls named for each parameter that
// has a name. A last "..." is accepted if there is a flag to set for it.
func (p *parser) signature(named func(definition, int), variadic *bool) (signature ssa.Signature) {
	p.require("(")
	for more := !p.is(")"); more; more = p.accept(",") {
		if variadic != nil && p.accept("...") {
			*variadic = true
			break
		}
		if p.token.kind != value {
			signature.Params = append(signature.Params, p.valueType())
			continue
		}
		d := p.definition()
		if d.t == ssa.Void {
			p.unexpected(`":" and a type`)
		}
		named(d, len(signature.Params))
		signature.Params = append(signature.Params, d.t)
	}
	p.require(")")
	for more := p.accept("->"); more; more = p.accept(",") {
		signature.Results = append(signature.Results, p.valueType())
	}
	return signature
}

func (p *parser) valueType() ssa.Type {
	t, _ := ssa.TypeNamed(p.token.text)
	if !p.types.Has(t) {
		p.unexpected("a type such as i32")
	}
	p.next()
	return t
}

func (p *parser) atLabel() bool { return p.token.kind == word && p.peek().text == ":" }

func (p *parser) label() {
	if p.labels[p.token.text] != nil {
		p.failAt(p.token, "the label %v is defined twice", p.token)
	}
	p.labels[p.token.text] = p.block
	p.next()
	p.next()
	p.block.Cold = p.accept("cold")
}

func (p *parser) finished() bool {
	return len(p.block.Insts) > 0 && p.f.Inst(p.block.Terminator()).Op.Has(ssa.Terminator)
}

func (p *parser) requireFinished() {
	if !p.finished() {
		p.unexpected("a terminator such as jump or return")
	}
}
