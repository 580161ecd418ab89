package lex

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// lowerCaseBit turns an ASCII letter into lower case.
const lowerCaseBit = 0x20

// digit returns the value of a hexadecimal digit, or 16.
func digit(c byte) byte {
	switch lower := c | lowerCaseBit; {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= lower && lower <= 'f':
		return lower - 'a' + 10
	}
	return 16
}

// digits reads the digits that text starts with, which may have single underscores between them.
// It returns their value, their length in bytes, and whether the value fits in 64 bits.
func digits(text []byte, base byte) (value uint64, size int, fits bool) {
	var overflow uint64
	for ; size < len(text); size++ {
		d := digit(text[size])
		if d >= base {
			isSeparator := text[size] == '_' && size > 0
			digitFollows := size+1 < len(text) && digit(text[size+1]) < base
			if isSeparator && digitFollows {
				continue
			}
			break
		}
		high, low := bits.Mul64(value, uint64(base))
		sum, carry := bits.Add64(low, uint64(d), 0)
		value = sum
		overflow |= high | carry
	}
	return value, size, overflow == 0
}

func cutSign(text []byte) (sign byte, rest []byte) {
	if len(text) > 0 && (text[0] == '+' || text[0] == '-') {
		return text[0], text[1:]
	}
	return 0, text
}

func cutBase(text []byte) (base byte, rest []byte) {
	if len(text) > 1 && text[0] == '0' && text[1] == 'x' {
		return 16, text[2:]
	}
	return 10, text
}

// natural reads all of text as an integer without a sign.
func natural(text []byte) (value uint64, valid, fits bool) {
	base, text := cutBase(text)
	value, size, fits := digits(text, base)
	return value, size > 0 && size == len(text), fits
}

// isFinite reports whether text is a float in digits, without a sign.
func isFinite(text []byte) bool {
	base, text := cutBase(text)
	skipDigits := func(base byte) bool {
		_, size, _ := digits(text, base)
		text = text[size:]
		return size > 0
	}
	if !skipDigits(base) {
		return false
	}
	if len(text) > 0 && text[0] == '.' {
		text = text[1:]
		skipDigits(base)
	}
	if len(text) == 0 {
		return true
	}
	exponentMark := byte('e')
	if base == 16 {
		exponentMark = 'p'
	}
	if text[0]|lowerCaseBit != exponentMark {
		return false
	}
	_, text = cutSign(text[1:])
	return skipDigits(10) && len(text) == 0
}

// IsNumber reports whether the current token is an integer or a float.
func (l *Lexer) IsNumber() bool {
	_, text := cutSign(l.Text())
	if bytes.HasPrefix(text, []byte("nan:0x")) {
		_, valid, _ := natural(text[len("nan:"):])
		return valid
	}
	return string(text) == "inf" || string(text) == "nan" || isFinite(text)
}

// IsUint reports whether the current token starts like an unsigned integer.
func (l *Lexer) IsUint() bool { return l.Kind == Word && digit(l.src[l.Start]) < 10 }

// Uint consumes an unsigned integer of a width in bits. If there is none, the
// error says what was expected.
func (l *Lexer) Uint(width int, expected string) uint64 { return l.uintAfter("", width, expected) }

// Attribute consumes a token such as offset=8, if it starts with key.
func (l *Lexer) Attribute(key string) (value uint64, found bool) {
	if text := l.Text(); len(text) < len(key) || string(text[:len(key)]) != key {
		return 0, false
	}
	return l.uintAfter(key, 64, "an unsigned integer after the ="), true
}

func (l *Lexer) uintAfter(prefix string, width int, expected string) uint64 {
	value, valid, fits := natural(l.Text()[len(prefix):])
	if !valid {
		l.Unexpected(expected)
	}
	if !fits || bits.Len64(value) > width {
		l.outOfRange('i', width)
	}
	l.Next()
	return value
}

func (l *Lexer) outOfRange(class rune, width int) {
	l.Fail("%c%d constant out of range: %s", class, width, Excerpt(l.Text()))
}

// Int consumes a signed or unsigned integer of a width in bits, and returns
// its bits, zero-extended.
func (l *Lexer) Int(width int) uint64 {
	sign, text := cutSign(l.Text())
	value, valid, fits := natural(text)
	if !valid {
		l.Unexpected("an integer")
	}
	mask := uint64(1)<<width - 1
	limit := mask
	switch sign {
	case '+':
		limit = mask >> 1
	case '-':
		limit = mask>>1 + 1
	}
	if !fits || value > limit {
		l.outOfRange('i', width)
	}
	if sign == '-' {
		value = -value & mask
	}
	l.Next()
	return value
}

// floatMasks returns the masks of the sign, the exponent and the payload of a float.
func floatMasks(width int) (sign, exponent, payload uint64) {
	if width == 32 {
		return 1 << 31, 0xff << 23, 1<<23 - 1
	}
	return 1 << 63, 0x7ff << 52, 1<<52 - 1
}

// canonicalPayload returns the payload of a plain nan, which is the top bit of the payload's mask.
func canonicalPayload(mask uint64) uint64 { return mask>>1 + 1 }

// Float consumes a float of 32 or 64 bits and returns those bits.
func (l *Lexer) Float(width int) uint64 {
	if !l.IsNumber() {
		l.Unexpected("a number")
	}
	signBit, exponent, payload := floatMasks(width)
	sign, text := cutSign(l.Text())
	value := exponent // all ones, as for inf and nan
	fits := true
	switch {
	case string(text) == "inf":
	case string(text) == "nan":
		value |= canonicalPayload(payload)
	case text[0] == 'n': // nan:0x...
		value, _, fits = natural(text[len("nan:"):])
		fits = fits && value > 0 && value <= payload
		value |= exponent
	default:
		value, fits = finite(text, width)
	}
	if !fits {
		l.outOfRange('f', width)
	}
	if sign == '-' {
		value |= signBit
	}
	l.Next()
	return value
}

// finite returns the bits of the float that text spells, for which isFinite holds. Go's syntax is
// the same, underscores included, except that a hexadecimal float must have an exponent.
func finite(text []byte, width int) (value uint64, fits bool) {
	literal := string(text)
	base, _ := cutBase(text)
	if base == 16 && !bytes.ContainsAny(text, "pP") {
		literal += "p0"
	}
	f, err := strconv.ParseFloat(literal, width)
	if width == 32 {
		return uint64(math.Float32bits(float32(f))), err == nil
	}
	return math.Float64bits(f), err == nil
}

// AppendFloat appends the shortest literal that Float reads as the same bits.
func AppendFloat(dst []byte, value uint64, width int) []byte {
	sign, exponent, payload := floatMasks(width)
	if value&exponent != exponent {
		f := math.Float64frombits(value)
		if width == 32 {
			f = float64(math.Float32frombits(uint32(value)))
		}
		return strconv.AppendFloat(dst, f, 'g', -1, width)
	}
	if value&sign != 0 {
		dst = append(dst, '-')
	}
	switch value & payload {
	case 0:
		return append(dst, "inf"...)
	case canonicalPayload(payload):
		return append(dst, "nan"...)
	}
	return strconv.AppendUint(append(dst, "nan:0x"...), value&payload, 16)
}
