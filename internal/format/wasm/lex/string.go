package lex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The characters that have an escape of one letter, and those letters.
const (
	escapedChars  = "\t\n\r\"'\\"
	escapeLetters = `tnr"'\`
)

// closingQuote returns the offset of the quote that ends the string at start. If a control character
// or the end of the input comes first, it returns the offset of that.
func (l *Lexer) closingQuote(start int) int {
	src := l.src
	pos := start + 1
	for pos < len(src) && src[pos] != '"' && !isControl(src[pos]) {
		if src[pos] == '\\' && l.at(pos+1) >= ' ' {
			pos++ // the escaped character cannot end the string
		}
		pos++
	}
	return pos
}

func isControl(c byte) bool { return c < ' ' || c == 0x7f }

// endOfString returns the offset after the string at start. It does not check the escapes.
func (l *Lexer) endOfString(start int) int {
	pos := l.closingQuote(start)
	switch c := l.at(pos); {
	case pos == len(l.src), c == '\n', c == '\r':
		l.FailAt(start, `unclosed string, expected " on the same line`)
	case c != '"':
		l.FailAt(pos, `illegal character %U in a string, expected an escape such as \%02x`, c, c)
	case !utf8.Valid(l.src[start:pos]):
		l.FailAt(start, "malformed UTF-8 encoding")
	}
	return pos + 1
}

// endOfName is endOfString for the string that follows a $ or an @, which must be valid UTF-8 and not
// empty. The error for an empty one starts with the given words.
func (l *Lexer) endOfName(start int, empty string) int {
	quote := l.closingQuote(start)
	if l.at(quote) != '"' || quote == start+1 {
		l.Fail("%s, expected a name or a string of printable characters", empty)
	}
	if !utf8.Valid(l.unquote(nil, start, quote+1)) {
		l.Fail("malformed UTF-8 encoding")
	}
	return l.endOfString(start)
}

// unquote appends the content of the string between two offsets, which include its quotes.
func (l *Lexer) unquote(dst []byte, start, end int) []byte {
	src := l.src
	dst = slices.Grow(dst, (end-start)/3) // enough if every byte is written as \xx
	for pos := start + 1; pos < end-1; {
		if src[pos] != '\\' {
			dst = append(dst, src[pos])
			pos++
			continue
		}
		high, low := digit(src[pos+1]), digit(src[pos+2])
		if high < 16 && low < 16 {
			dst = append(dst, high<<4|low)
			pos += len(`\xx`)
		} else if i := strings.IndexByte(escapeLetters, src[pos+1]); i >= 0 {
			dst = append(dst, escapedChars[i])
			pos += len(`\n`)
		} else {
			dst, pos = l.unicodeEscape(dst, pos)
		}
	}
	return dst
}

// unicodeEscape appends the character of the \u{...} at start, and returns the offset after it.
func (l *Lexer) unicodeEscape(dst []byte, start int) ([]byte, int) {
	if l.at(start+1) == 'u' && l.at(start+2) == '{' {
		first := start + len(`\u{`)
		code, size, fits := digits(l.src[first:], 16)
		wellFormed := size > 0 && l.at(first+size) == '}'
		isCharacter := fits && code <= utf8.MaxRune && utf8.ValidRune(rune(code))
		if wellFormed && isCharacter {
			return utf8.AppendRune(dst, rune(code)), first + size + 1
		}
	}
	l.FailAt(start, `illegal escape, expected \t, \n, \r, \", \', \\, two hex digits or \u{code point}`)
	return nil, 0
}
