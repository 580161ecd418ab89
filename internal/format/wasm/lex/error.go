package lex

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An Error is a fault in a source text. Line and Column count from 1, Column
// in characters. Message is safe to show on a terminal.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Catch runs parse and returns the *Error with which a Lexer stopped it, if any.
func Catch(parse func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

// Fail stops parsing with an error at the current token.
func (l *Lexer) Fail(format string, args ...any) { l.FailAt(l.Start, format, args...) }

// FailAt stops parsing with an error at the offset pos.
func (l *Lexer) FailAt(pos int, format string, args ...any) {
	var position Position
	line, column := position.Advance(l.src, pos)
	panic(&Error{Line: line, Column: column, Message: fmt.Sprintf(format, args...)})
}

// Unexpected stops parsing because the current token is not what was expected.
// For a list it blames the keyword, which says more than the parenthesis.
func (l *Lexer) Unexpected(expected string) {
	prefix := ""
	if l.Kind == Open {
		ahead := *l
		ahead.Next()
		if ahead.Kind == Word || ahead.Kind == Reserved {
			l = &ahead
			prefix = "("
		}
	}
	switch {
	case l.Kind == EOF:
		l.Fail("unexpected end of input, expected %s", expected)
	case l.Kind == Annotation:
		name, _ := l.annotationName()
		l.Fail("misplaced @%s annotation, expected %s", name, expected)
	case l.isUnknownWord():
		l.Fail("unknown operator %s, expected %s", Excerpt(l.Text()), expected)
	}
	l.Fail("unexpected token %s%s, expected %s", prefix, Excerpt(l.Text()), expected)
}

// isUnknownWord reports whether the current token would be wrong anywhere, and not just here.
func (l *Lexer) isUnknownWord() bool {
	if l.Kind != Word {
		return l.Kind == Reserved
	}
	return !l.IsNumber() && !l.vocabulary.IsKeyword(string(l.Text()))
}

// Excerpt returns the start of a piece of source, made fit for a message.
func Excerpt(text []byte) string {
	const limit = 60
	var excerpt strings.Builder
	for _, r := range string(text) {
		switch {
		case excerpt.Len() >= limit:
			return excerpt.String() + "..."
		case strconv.IsPrint(r):
			excerpt.WriteRune(r)
		default:
			fmt.Fprintf(&excerpt, `\u{%x}`, r)
		}
	}
	return excerpt.String()
}

// A Position turns ascending offsets in one source into lines and columns.
// The zero Position is at the start.
type Position struct {
	offset, line, column int // from 0
}

// Advance moves to offset and returns its line and column, counted from 1.
func (p *Position) Advance(src []byte, offset int) (line, column int) {
	if p.offset == 0 && bytes.HasPrefix(src, []byte(byteOrderMark)) {
		p.offset = len(byteOrderMark)
	}
	for ; p.offset < offset; p.offset++ {
		switch c := src[p.offset]; {
		case c == '\n' && p.offset > 0 && src[p.offset-1] == '\r':
			// The carriage return has already ended the line.
		case c == '\n' || c == '\r':
			p.line++
			p.column = 0
		case utf8.RuneStart(c):
			p.column++
		}
	}
	return p.line + 1, p.column + 1
}
