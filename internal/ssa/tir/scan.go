package tir

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An Error is a fault in a text, with its line and column.
type Error = lex.Error

type kind uint8

const (
	end     kind = iota
	newline      // also ends a comment
	word         // a keyword, a label or a number
	value        // %name
	quoted
	mark // one byte of punctuation
)

type token struct {
	kind  kind
	text  string
	start int
}

// A scanner holds the current token. A copy of one can resume from there. It fails by unwinding
// to lex.Catch.
type scanner struct {
	src   string
	token token
}

func newScanner(src []byte) scanner {
	s := scanner{src: string(src)}
	const byteOrderMark = "\ufeff"
	if strings.HasPrefix(s.src, byteOrderMark) {
		s.token.start = len(byteOrderMark)
	}
	return s
}

// span returns the end of the run of bytes from pos that are in a class.
func (s *scanner) span(pos int, in func(byte) bool) int {
	for pos < len(s.src) && in(s.src[pos]) {
		pos++
	}
	return pos
}

// next moves to the next token, past blanks and a comment.
func (s *scanner) next() {
	start := s.span(s.token.start+len(s.token.text), func(c byte) bool { return c == ' ' || c == '\t' })
	if strings.HasPrefix(s.src[start:], ";") {
		start = s.span(start, func(c byte) bool { return c != '\n' && c != '\r' })
	}
	s.token = token{kind: end, start: start}
	if start < len(s.src) {
		kind, stop := s.classify(start)
		s.token = token{kind, s.src[start:stop], start}
	}
}

// classify returns the kind and the end of the token at start.
func (s *scanner) classify(start int) (k kind, stop int) {
	switch c := s.src[start]; {
	case c == '\n' || c == '\r':
		return newline, start + 1
	case c == '"':
		text, err := strconv.QuotedPrefix(s.src[start:])
		if err != nil {
			s.failAt(s.token, `malformed string; it ends on its line, and has Go's escapes, such as \n and \x00`)
		}
		if !utf8.ValidString(text) { // Unquote would replace such bytes
			s.failAt(s.token, `the string is not UTF-8; save the file as that, or write the bytes with \x`)
		}
		return quoted, start + len(text)
	case c == '%':
		stop = s.span(start+1, isWordByte)
		if stop > start+1 {
			return value, stop
		}
	case isWordByte(c):
		stop = s.span(start, isWordByte)
		hasPayload := strings.TrimLeft(s.src[start:stop], "+-") == "nan" && strings.HasPrefix(s.src[stop:], ":0x")
		if hasPayload {
			stop = s.span(stop+1, isWordByte)
		}
		return word, stop
	}
	return mark, start + 1
}

func (s *scanner) peek() token {
	ahead := *s
	ahead.next()
	return ahead.token
}

func (s *scanner) is(text string) bool { return s.token.text == text }

// accept consumes the token if it has the given text, and reports whether it did.
func (s *scanner) accept(text string) bool {
	found := s.is(text)
	if found {
		s.next()
	}
	return found
}

// require consumes a token that must have the given text.
func (s *scanner) require(text string) {
	if !s.accept(text) {
		s.unexpected(strconv.Quote(text))
	}
}

// expect consumes and returns a token that must be of the given kind.
func (s *scanner) expect(kind kind, expected string) token {
	found := s.token
	if found.kind != kind {
		s.unexpected(expected)
	}
	s.next()
	return found
}

func (s *scanner) skipNewlines() {
	for s.token.kind == newline {
		s.next()
	}
}

func (s *scanner) unexpected(expected string) {
	s.failAt(s.token, "expected %s, found %v", expected, s.token)
}

func (s *scanner) failAt(at token, format string, args ...any) {
	var position lex.Position
	line, column := position.Advance([]byte(s.src), at.start)
	panic(&Error{Line: line, Column: column, Message: fmt.Sprintf(format, args...)})
}

func (t token) String() string {
	switch t.kind {
	case end:
		return "the end of the text"
	case newline:
		return "the end of the line"
	}
	return lex.Excerpt([]byte(t.text))
}
