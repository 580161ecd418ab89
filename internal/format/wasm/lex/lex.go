package lex

import (
	"bytes"
	"unicode/utf8"
)

// A Kind is a class of token.
type Kind uint8

// The kinds of token.
const (
	EOF        Kind = iota
	Open            // (
	Close           // )
	Word            // a keyword or a number
	ID              // $name or $"name"
	String          // with its quotes
	Annotation      // a whole (@name ...), if its name is among Vocabulary.Annotations
	Reserved        // anything else that white space or parentheses delimit
)

// A Lexer is a position in a source. A copy moves independently.
type Lexer struct {
	Kind       Kind
	Start, End int // of the current token

	src        []byte
	vocabulary *Vocabulary
}

// A Vocabulary tells a Lexer what its parser understands.
type Vocabulary struct {
	// Annotations names those that are tokens. All others are white space.
	Annotations []string
	// IsKeyword tells a misplaced word from an unknown one in error messages.
	IsKeyword func(word string) bool
}

const byteOrderMark = "\ufeff"

// New returns a Lexer on the first token of src.
func New(src []byte, vocabulary *Vocabulary) Lexer {
	l := Lexer{src: src, vocabulary: vocabulary}
	text := bytes.TrimPrefix(src, []byte(byteOrderMark))
	l.Seek(len(src) - len(text))
	return l
}

// Classes of byte.
const (
	space      = 1 << iota
	idChar     // may be part of a keyword, number or identifier
	structural // may change the depth of parentheses, or hide one
)

var classes = func() (table [256]uint8) {
	for c := '!'; c <= '~'; c++ {
		table[c] = idChar
	}
	for _, c := range ",[]{}" {
		table[c] = 0
	}
	for _, c := range `()";` {
		table[c] = structural
	}
	for _, c := range " \t\n\r" {
		table[c] = space
	}
	return table
}()

// Text returns the current token as it is written.
func (l *Lexer) Text() []byte { return l.src[l.Start:l.End] }

// Next moves to the next token.
func (l *Lexer) Next() { l.Seek(l.End) }

// Seek moves to the first token at or after the offset pos. It skips the annotations that the
// vocabulary does not name.
func (l *Lexer) Seek(pos int) {
	l.scan(pos)
	for l.Kind == Open && l.at(l.End) == '@' {
		wanted := l.scanAnnotation()
		if wanted {
			return
		}
		l.scan(l.End)
	}
}

// at returns the byte at pos, or 0 past the end.
func (l *Lexer) at(pos int) byte {
	if pos < len(l.src) {
		return l.src[pos]
	}
	return 0
}

// span returns the end of the run of bytes of a class that starts at pos.
func (l *Lexer) span(pos int, class uint8) int {
	src := l.src
	for pos < len(src) && classes[src[pos]]&class != 0 {
		pos++
	}
	return pos
}

// scan reads the token at or after pos, knowing nothing of annotations.
func (l *Lexer) scan(pos int) {
	for {
		pos = l.span(pos, space)
		if !l.startsComment(pos) {
			break
		}
		pos = l.endOfComment(pos)
	}
	l.Start, l.End = pos, pos+1
	switch c := l.at(pos); {
	case pos == len(l.src):
		l.Kind = EOF
		l.End = pos
	case c == '(':
		l.Kind = Open
	case c == ')':
		l.Kind = Close
	case c == '"':
		l.Kind = String
		l.finishToken(l.endOfString(pos))
	case c == '$' && l.at(pos+1) == '"':
		l.Kind = ID
		l.finishToken(l.endOfName(pos+1, "empty identifier"))
	case c == '$':
		l.Kind = ID
		l.finishToken(l.span(pos, idChar))
	default:
		l.Kind = Word
		l.finishToken(l.span(pos, idChar))
	}
}

// finishToken ends the current token at pos. If no white space, parenthesis or comment comes there,
// the token runs on to the next one and becomes Reserved.
func (l *Lexer) finishToken(pos int) {
	for pos < len(l.src) {
		switch c := l.src[pos]; {
		case classes[c] == space, c == '(', c == ')', l.startsComment(pos):
			l.End = pos
			return
		case c == '"':
			pos = l.endOfString(pos)
		case c < ' ' || c > '~':
			l.FailAt(pos, "illegal character %U", l.runeAt(pos))
		default:
			pos++
		}
		l.Kind = Reserved
	}
	l.End = pos
}

func (l *Lexer) runeAt(pos int) rune {
	r, size := utf8.DecodeRune(l.src[pos:])
	if r == utf8.RuneError && size == 1 {
		l.FailAt(pos, "malformed UTF-8 encoding")
	}
	return r
}

// endOfRune returns the end of the character at pos.
func (l *Lexer) endOfRune(pos int) int {
	if l.src[pos] < utf8.RuneSelf {
		return pos + 1
	}
	return pos + utf8.RuneLen(l.runeAt(pos))
}

func (l *Lexer) startsComment(pos int) bool {
	c := l.at(pos)
	return (c == ';' || c == '(') && l.at(pos+1) == ';'
}

// endOfComment returns the end of the line comment or the block comment at start. Block comments nest.
func (l *Lexer) endOfComment(start int) int {
	pos := start + 2
	if l.src[start] == ';' {
		for pos < len(l.src) && l.src[pos] != '\n' && l.src[pos] != '\r' {
			pos = l.endOfRune(pos)
		}
		return pos
	}
	for depth := 1; depth > 0; {
		switch c := l.at(pos); {
		case pos == len(l.src):
			l.FailAt(start, "unclosed comment, expected ;)")
		case c == '(' && l.at(pos+1) == ';':
			depth++
			pos += len("(;")
		case c == ';' && l.at(pos+1) == ')':
			depth--
			pos += len(";)")
		default:
			pos = l.endOfRune(pos)
		}
	}
	return pos
}

// SkipList moves to the ) of the list that opened at the offset open, of which
// the current token is a direct member. It checks only strings and comments.
func (l *Lexer) SkipList(open int) {
	src := l.src
	depth := 1
	for pos := l.Start; pos < len(src); pos++ {
		switch c := src[pos]; {
		case classes[c] != structural:
		case c == '"':
			pos = l.endOfString(pos) - 1
		case l.startsComment(pos):
			pos = l.endOfComment(pos) - 1
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth == 0 {
				l.scan(pos)
				return
			}
		}
	}
	l.FailAt(open, "unclosed parenthesis, expected ) before the end of the input")
}
