package tir

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// A module's text starts with magic and the version of its format. A change that
// gives an existing text another meaning, or none, needs a new version.
const (
	magic   = "tir"
	version = 1
)

var (
	linkages = [...]string{ssa.Exported: "export", ssa.Imported: "import"}
	keywords = [...]string{ssa.FuncSymbol: "func", ssa.DataSymbol: "data", ssa.GlobalSymbol: "global", ssa.TagSymbol: "tag"}
)

// IsModule reports whether src starts as a module's text does.
func IsModule(src []byte) bool {
	if len(src) == 0 || src[0] == 0 { // spares a binary its copy
		return false
	}
	s := newScanner(src)
	err := lex.Catch(func() {
		s.next()
		s.skipNewlines()
	})
	return err == nil && s.is(magic)
}

// ParseModule returns the module in src, which is yet to be verified. The error
// is an *Error.
func ParseModule(src []byte) (*ssa.Module, error) {
	if uint64(len(src)) >= uint64(ssa.FirstInlined) {
		return nil, &Error{Line: 1, Column: 1, Message: "the text exceeds 2 GiB"}
	}
	m := &ssa.Module{Text: bytes.Clone(src)}
	p := parser{scanner: newScanner(src), types: typing.Portable, module: m, symbols: map[string]uint32{}}
	err := lex.Catch(func() {
		p.next()
		p.version()
		// Contents are read once all that they may name is declared.
		var contents []scanner
		for p.skipNewlines(); p.token.kind != end; p.skipNewlines() {
			contents = append(contents, p.declaration())
		}
		for i, s := range m.Symbols {
			if s.Linkage == ssa.Imported {
				continue
			}
			p.scanner = contents[i]
			switch s.Kind {
			case ssa.FuncSymbol:
				p.function(m.Define(s))
			case ssa.DataSymbol:
				s.Items = p.items()
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (p *parser) version() {
	p.skipNewlines()
	if !p.accept(magic) {
		p.unexpected(fmt.Sprintf(`"%s %d", with which a module starts`, magic, version))
	}
	at := p.token
	if p.unsigned(32) != version {
		p.failAt(at, "the text has version %v of the format, and this release of Tamarack reads version %d", at, version)
	}
	p.endOfLine()
}

func (p *parser) endOfLine() {
	if p.token.kind != end {
		p.expect(newline, "the end of the line")
	}
}

// declaration adds a symbol, and skips its content. It returns a scanner that stands where a
// function or the items of data begin.
func (p *parser) declaration() (content scanner) {
	s := &ssa.Symbol{Pos: ssa.Pos(p.token.start)}
	if i := slices.Index(linkages[:], p.token.text); i > 0 {
		s.Linkage = ssa.Linkage(i)
		p.next()
	}
	s.ReadOnly = p.accept("const")
	if s.ReadOnly && !p.is("data") && !p.is("global") {
		p.unexpected("data or global")
	}
	content = p.scanner
	keyword := p.named("func, data, global or tag", len(keywords), func(i int) string { return keywords[i] })
	s.Kind = ssa.SymbolKind(keyword)
	at := p.token
	s.Name = p.name()
	if _, taken := p.symbols[s.Name]; taken {
		p.failAt(at, "the symbol %v is defined twice", at)
	}
	p.symbols[s.Name] = p.module.Add(s)

	defined := s.Linkage != ssa.Imported
	switch s.Kind {
	case ssa.FuncSymbol:
		s.Signature = p.signature(func(definition, int) {}, &s.Variadic)
		if s.Variadic && defined {
			p.failAt(at, "only an import can be variadic")
		}
	case ssa.TagSymbol:
		s.Signature = p.signature(func(definition, int) {}, nil)
	case ssa.GlobalSymbol:
		p.require(":")
		s.Type = p.valueType()
		if defined && p.accept("=") {
			s.Bits = p.initialValue(s.Type)
		}
	case ssa.DataSymbol:
		if defined && p.is("align") {
			s.Align = uint32(p.setting("align", 32))
		}
		content = p.scanner
	}
	switch {
	case !defined:
		s.Origin = p.origin(s.Name)
	case s.Kind == ssa.FuncSymbol, s.Kind == ssa.DataSymbol:
		p.skipBraces()
	}
	p.endOfLine()
	return content
}

// origin reads the wasm module and the name from which a symbol is imported, if they are given.
// The name defaults to the symbol's own.
func (p *parser) origin(name string) *[2]string {
	if !p.accept("from") {
		return nil
	}
	module := p.string()
	if p.token.kind == quoted {
		name = p.string()
	}
	return &[2]string{module, name}
}

func (p *parser) initialValue(want ssa.Type) [2]uint64 {
	at := p.token
	t, bits := p.evaluate(p.literal(), want)
	if t != want {
		p.failAt(at, "the constant is %v, not %v", t, want)
	}
	return bits
}

func (p *parser) skipBraces() {
	open := p.token
	for p.require("{"); !p.accept("}"); p.next() {
		if p.token.kind == end || p.is("{") {
			p.failAt(open, `this "{" is not closed`)
		}
	}
}

// symbol reads the name of a symbol and returns its index.
func (p *parser) symbol() uint32 {
	at := p.token
	index, ok := p.symbols[p.name()]
	if !ok {
		p.failAt(at, "the symbol %v is not defined", at)
	}
	return index
}
