package lex

import (
	"strconv"
	"unicode/utf8"
)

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
			dst = append(dst, `\u{`...)
			dst = strconv.AppendInt(dst, int64(r), 16)
			dst = append(dst, '}')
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
