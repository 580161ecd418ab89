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
	types   typing.Set        // the types that values may have
	module  *ssa.Module       // nil for bare functions
	symbols map[string]uint32 // by name, their indices in module
	body
}

// A body is the state of parsing one function. Values and labels may be used before they are
// defined. So a value exists from its first mention, as an Invalid instruction until its
// definition, and the edges are made at the end.
type body struct {
	f        *ssa.Func
	block    *ssa.Block
	values   map[string]ssa.Value // by name, with the %
	mentions []token              // the first of each value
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
	f.Signature = p.signature(p.defineParam, nil)
	p.blocks()
	for _, name := range p.mentions {
		if f.Inst(p.values[name.text]).Op == ssa.Invalid {
			p.failAt(name, "%v is not defined", name)
		}
	}
	p.connect()
	if f.IsPortable() {
		p.keepNames()
	}
}

func (p *parser) defineParam(d definition, index int) {
	pos := p.position(d.name)
	p.emit(d.name, ssa.Inst{Op: ssa.Param, Type: d.t, Imm: uint64(index), Pos: pos})
}

// blocks reads a function's body with its braces. The entry block needs no label.
func (p *parser) blocks() {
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
}

// keepNames records the author's names, for printing and for error messages.
func (p *parser) keepNames() {
	for name, v := range p.values {
		p.f.Source.Names[v] = name[len("%"):]
	}
	for label, b := range p.labels {
		p.f.Source.Labels[b] = label
	}
}

// name reads the name of a symbol, which may be quoted.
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

// signature reads parameters and results, and calls named for each parameter that has a name.
// If variadic is not nil, the parameters may end with "...", which sets it.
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

// label reads the label of the current block.
func (p *parser) label() {
	if p.labels[p.token.text] != nil {
		p.failAt(p.token, "the label %v is defined twice", p.token)
	}
	p.labels[p.token.text] = p.block
	p.next()
	p.require(":")
	p.block.Cold = p.accept("cold")
}

// finished reports whether the current block has its terminator.
func (p *parser) finished() bool {
	return len(p.block.Insts) > 0 && p.f.Inst(p.block.Terminator()).Op.Has(ssa.Terminator)
}

func (p *parser) requireFinished() {
	if !p.finished() {
		p.unexpected("a terminator such as jump or return")
	}
}
