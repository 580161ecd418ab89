package lex

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The characters that have an escape of one letter, and those letters.
const (
	escapedChars  = "\t\n\r\"'\\"
	escapeLetters = `tnr"'\`
)

// closingQuote returns the offset of the quote that ends the string at start
// or, if a control character or the end of the input comes first, of that.
func (l *Lexer) closingQuote(start int) int {
	src, pos := l.src, start+1
	for ; pos < len(src) && src[pos] != '"' && src[pos] >= ' ' && src[pos] != 0x7f; pos++ {
		if src[pos] == '\\' && l.at(pos+1) >= ' ' {
			pos++
		}
	}
	return pos
}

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

// endOfName checks the string at start, which follows a $ or an @.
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

// unquote appends the content of the string between two offsets.
func (l *Lexer) unquote(dst []byte, start, end int) []byte {
	src := l.src
	dst = slices.Grow(dst, (end-start)/3) // an escaped byte takes three
	for pos := start + 1; pos < end-1; {
		if src[pos] != '\\' {
			dst, pos = append(dst, src[pos]), pos+1
		} else if high, low := digit(src[pos+1]), digit(src[pos+2]); high < 16 && low < 16 {
			dst, pos = append(dst, high<<4|low), pos+3
		} else if i := strings.IndexByte(escapeLetters, src[pos+1]); i >= 0 {
			dst, pos = append(dst, escapedChars[i]), pos+2
		} else {
			dst, pos = l.unicodeEscape(dst, pos)
		}
	}
	return dst
}

func (l *Lexer) unicodeEscape(dst []byte, start int) ([]byte, int) {
	if l.at(start+1) == 'u' && l.at(start+2) == '{' {
		first := start + len(`\u{`)
		code, size, fits := digits(l.src[first:], 16)
		if size > 0 && l.at(first+size) == '}' && fits && code <= utf8.MaxRune && utf8.ValidRune(rune(code)) {
			return utf8.AppendRune(dst, rune(code)), first + size + 1
		}
	}
	l.FailAt(start, `illegal escape, expected \t, \n, \r, \", \', \\, two hex digits or \u{code point}`)
	return nil, 0
}

// AppendBytes appends data as a string in printable ASCII.
func AppendBytes(dst, data []byte) []byte {
	dst = append(dst, '"')
	for _, c := range data {
		dst = appendByte(dst, c)
	}
	return append(dst, '"')
}

// AppendName appends name as a string in which printable characters of any
// script stand for themselves.
func AppendName(dst []byte, name string) []byte {
	dst = append(dst, '"')
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case size == 1:
			dst = appendByte(dst, name[0])
		case strconv.IsPrint(r):
			dst = append(dst, name[:size]...)
		default:
			dst = append(strconv.AppendInt(append(dst, `\u{`...), int64(r), 16), '}')
		}
		name = name[size:]
	}
	return append(dst, '"')
}

// AppendID appends the identifier for a name, which is valid UTF-8 and not empty.
func AppendID(dst []byte, name string) []byte {
	dst = append(dst, '$')
	for i := range len(name) {
		if classes[name[i]] != idChar {
			return AppendName(dst, name)
		}
	}
	return append(dst, name...)
}

func appendByte(dst []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	switch {
	case c == '"' || c == '\\':
		return append(dst, '\\', c)
	case c == '\n':
		return append(dst, '\\', 'n')
	case c < ' ' || c > '~':
		return append(dst, '\\', hex[c>>4], hex[c&15])
	}
	return append(dst, c)
}
