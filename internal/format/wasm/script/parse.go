package script

import (
	"bytes"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// Parse reads the commands of a script. A script that consists of module
// fields is one module. The error is a *wat.Error. The commands' modules share
// their bytes with src.
func Parse(src []byte) ([]Command, error) {
	var commands []Command
	err := lex.Catch(func() {
		p := parser{Lexer: lex.New(src, &vocabulary), src: src}
		if wat.IsField(string(p.Head())) {
			commands = []Command{{Kind: Instantiate, Line: 1, Module: &Module{source: src, line: 1, column: 1}}}
			return
		}
		for p.Kind != lex.EOF {
			commands = append(commands, p.command())
		}
	})
	if err != nil {
		return nil, err
	}
	return commands, nil
}

var vocabulary = lex.Vocabulary{IsKeyword: func(string) bool { return true }}

type parser struct {
	lex.Lexer
	src      []byte
	position lex.Position
}

func (p *parser) command() Command {
	var c Command
	c.Line, _ = p.position.Advance(p.src, p.Start)
	switch head := string(p.Head()); head {
	case "module":
		p.module(&c)
	case "invoke", "get":
		c.Kind, c.Action = Do, p.action()
	case "register":
		p.OpenList(head)
		c.Kind, c.Text, c.Name = Register, p.Name(), string(p.ID())
		p.CloseList()
	default:
		i := slices.Index(keywords[AssertReturn:], head)
		if i < 0 {
			p.Unexpected("a command such as (module ...) or (assert_return ...)")
		}
		c.Kind = AssertReturn + Kind(i)
		p.OpenList(head)
		p.assertion(&c)
		p.CloseList()
	}
	return c
}

func (p *parser) assertion(c *Command) {
	switch {
	case c.Kind == AssertReturn:
		c.Action, c.Results = p.action(), p.results()
	case c.Kind == AssertException:
		c.Action = p.action()
	case c.Kind == AssertExhaustion, c.Kind == AssertTrap && !p.IsList("module"):
		c.Action, c.Text = p.action(), p.Name()
	default:
		var subject Command
		at := p.Start
		if p.module(&subject); subject.Kind == Instance {
			p.FailAt(at, "unexpected (module instance ...), expected a module's text or bytes")
		}
		c.Module, c.Text = subject.Module, p.Name()
	}
}

// module consumes any form of (module ...).
func (p *parser) module(c *Command) {
	open := p.Start
	p.OpenList("module")
	if p.Accept("instance") {
		c.Kind, c.Name, c.Definition = Instance, string(p.ID()), string(p.ID())
		p.CloseList()
		return
	}
	keyword := p.Lexer
	if p.Accept("definition") {
		c.Kind = Define
	}
	c.Name, c.Module = string(p.ID()), new(Module)
	m := c.Module
	if m.IsBinary = p.Accept("binary"); m.IsBinary || p.Accept("quote") {
		m.source = p.Strings()
	} else {
		p.SkipList(open)
		m.source = p.src[open:p.End]
		m.line, m.column = p.position.Advance(p.src, open)
		if c.Kind == Define { // blank the keyword, which is not of the text format
			m.source = bytes.Clone(m.source)
			copy(m.source[keyword.Start-open:], bytes.Repeat([]byte{' '}, len(keyword.Text())))
		}
	}
	p.CloseList()
}

func (p *parser) action() *Action {
	a := &Action{Get: p.AcceptList("get")}
	if !a.Get && !p.AcceptList("invoke") {
		p.Unexpected("(invoke ...) or (get ...)")
	}
	a.Instance, a.Export = string(p.ID()), p.Name()
	for !a.Get && p.Kind == lex.Open {
		a.Args = append(a.Args, p.argument())
	}
	p.CloseList()
	return a
}
