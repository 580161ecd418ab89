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
		c.Kind = Do
		c.Action = p.action()
	case "register":
		p.OpenList(head)
		c.Kind = Register
		c.Text = p.Name()
		c.Name = string(p.ID())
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
	trapsInAction := c.Kind == AssertTrap && !p.IsList("module")
	switch {
	case c.Kind == AssertReturn:
		c.Action = p.action()
		c.Results = p.results()
	case c.Kind == AssertException:
		c.Action = p.action()
	case c.Kind == AssertExhaustion, trapsInAction:
		c.Action = p.action()
		c.Text = p.Name()
	default:
		var subject Command
		at := p.Start
		p.module(&subject)
		if subject.Kind == Instance {
			p.FailAt(at, "unexpected (module instance ...), expected a module's text or bytes")
		}
		c.Module = subject.Module
		c.Text = p.Name()
	}
}

// module consumes any form of (module ...).
func (p *parser) module(c *Command) {
	open := p.Start
	p.OpenList("module")
	if p.Accept("instance") {
		c.Kind = Instance
		c.Name = string(p.ID())
		c.Definition = string(p.ID())
		p.CloseList()
		return
	}
	keywordStart := p.Start
	if p.Accept("definition") {
		c.Kind = Define
	}
	c.Name = string(p.ID())
	switch {
	case p.Accept("binary"):
		c.Module = &Module{IsBinary: true, source: p.Strings()}
	case p.Accept("quote"):
		c.Module = &Module{source: p.Strings()}
	default:
		c.Module = p.textModule(open)
		if c.Kind == Define {
			// The keyword is not part of the text format. Blanks keep the columns as they are.
			c.Module.source = blanked(c.Module.source, keywordStart-open, len("definition"))
		}
	}
	p.CloseList()
}

// textModule skips to the closing parenthesis of the module that starts at open, and returns that
// module unparsed.
func (p *parser) textModule(open int) *Module {
	p.SkipList(open)
	line, column := p.position.Advance(p.src, open)
	return &Module{source: p.src[open:p.End], line: line, column: column}
}

// blanked returns a copy of text that has size spaces from start on.
func blanked(text []byte, start, size int) []byte {
	text = bytes.Clone(text)
	copy(text[start:], bytes.Repeat([]byte{' '}, size))
	return text
}

func (p *parser) action() *Action {
	a := &Action{Get: p.AcceptList("get")}
	if !a.Get && !p.AcceptList("invoke") {
		p.Unexpected("(invoke ...) or (get ...)")
	}
	a.Instance = string(p.ID())
	a.Export = p.Name()
	for !a.Get && p.Kind == lex.Open {
		a.Args = append(a.Args, p.argument())
	}
	p.CloseList()
	return a
}
