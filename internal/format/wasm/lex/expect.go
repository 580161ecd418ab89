package lex

import "unicode/utf8"

// Is reports whether the current token is the keyword.
func (l *Lexer) Is(keyword string) bool { return string(l.Text()) == keyword }

// Accept consumes the keyword if it is there.
func (l *Lexer) Accept(keyword string) bool {
	found := l.Is(keyword)
	if found {
		l.Next()
	}
	return found
}

// Head returns the token that follows the current (, or nil if there is no (.
func (l *Lexer) Head() []byte {
	if l.Kind != Open {
		return nil
	}
	ahead := *l
	ahead.Next()
	return ahead.Text()
}

// IsList reports whether a ( and the keyword come next.
func (l *Lexer) IsList(keyword string) bool { return string(l.Head()) == keyword }

// AcceptList consumes a ( and the keyword if they are there.
func (l *Lexer) AcceptList(keyword string) bool {
	found := l.IsList(keyword)
	if found {
		l.Next()
		l.Next()
	}
	return found
}

// OpenList consumes a ( and the keyword.
func (l *Lexer) OpenList(keyword string) {
	if !l.AcceptList(keyword) {
		l.Unexpected("(" + keyword + " ...)")
	}
}

// CloseList consumes a ).
func (l *Lexer) CloseList() {
	if l.Kind != Close {
		l.Unexpected(")")
	}
	l.Next()
}

// ID consumes an identifier, if one is there, and returns it without its $.
// The result is empty if there is none, and may share the source's bytes.
func (l *Lexer) ID() []byte {
	if l.Kind != ID {
		return nil
	}
	name := l.Text()[1:]
	if len(name) == 0 {
		l.Fail("empty identifier")
	}
	if name[0] == '"' {
		name = l.unquote(nil, l.Start+1, l.End)
	}
	l.Next()
	return name
}

// StringValue returns the content of the current token, which is a String.
func (l *Lexer) StringValue() []byte { return l.unquote(nil, l.Start, l.End) }

// Name consumes a string that must be valid UTF-8.
func (l *Lexer) Name() string {
	if l.Kind != String {
		l.Unexpected("a string")
	}
	name := l.StringValue()
	if !utf8.Valid(name) {
		l.Fail("malformed UTF-8 encoding")
	}
	l.Next()
	return string(name)
}

// Strings consumes any number of strings and returns them joined.
func (l *Lexer) Strings() []byte {
	var joined []byte
	for ; l.Kind == String; l.Next() {
		joined = l.unquote(joined, l.Start, l.End)
	}
	return joined
}
