package binary

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"
)

// A cursor reads the format's primitive values. It keeps its first error and
// from then on is at the end of its input and reads zeros, so callers check
// only where they loop or finish. The parameter "what" names the expected value.
type cursor struct {
	data []byte
	pos  int
	base uint32 // the module offset of data[0]
	err  *Error
	room *int64 // if set, the bytes that what is read may still take
}

const unexpectedEnd = "unexpected end of section or function"

func (c *cursor) offset() uint32 { return c.base + uint32(c.pos) }

func (c *cursor) remaining() int { return len(c.data) - c.pos }

func (c *cursor) fail(pos int, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Offset: c.base + uint32(pos), Message: fmt.Sprintf(format, args...)}
	}
	c.pos = len(c.data)
}

// peek returns the next byte, or zero at the end.
func (c *cursor) peek() byte {
	if c.pos < len(c.data) {
		return c.data[c.pos]
	}
	return 0
}

// accept consumes the next byte if it is code, which is not zero.
func (c *cursor) accept(code byte) bool {
	if c.peek() != code {
		return false
	}
	c.pos++
	return true
}

func (c *cursor) byte(what string) byte {
	if c.pos >= len(c.data) {
		c.fail(c.pos, "%s: expected %s", unexpectedEnd, what)
		return 0
	}
	c.pos++
	return c.data[c.pos-1]
}

// flags reads a byte in which only the allowed bits may be set.
func (c *cursor) flags(allowed byte, what string) byte {
	b := c.byte(what)
	if b&^allowed != 0 {
		c.fail(c.pos-1, "malformed %s: found %#02x, expected no bits outside %#02x", what, b, allowed)
		return 0
	}
	return b
}

// fixed reads a little-endian number of 4 or 8 bytes.
func (c *cursor) fixed(size int, what string) uint64 {
	if c.remaining() < size {
		c.fail(c.pos, "%s: expected %s", unexpectedEnd, what)
		return 0
	}
	b := c.data[c.pos:]
	c.pos += size
	if size == 4 {
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

func (c *cursor) u32(what string) uint32 { return uint32(c.unsigned(32, what)) }

// unsigned reads a LEB128 number that must fit in the given bits.
func (c *cursor) unsigned(bits uint, what string) uint64 {
	var value uint64
	data := c.data
	for pos, shift := c.pos, uint(0); uint(pos) < uint(len(data)); pos, shift = pos+1, shift+7 {
		b := data[pos]
		value |= uint64(b&0x7f) << (shift & 63)
		if shift+7 >= bits && b>>(bits-shift) != 0 {
			return c.failInteger(b, bits, what)
		}
		if b < 0x80 {
			c.pos = pos + 1
			return value
		}
	}
	c.fail(c.pos, "%s: expected %s", unexpectedEnd, what)
	return 0
}

// signed reads a signed LEB128 number that must fit in the given bits.
func (c *cursor) signed(bits uint, what string) int64 {
	var value int64
	data := c.data
	for pos, shift := c.pos, uint(0); uint(pos) < uint(len(data)); pos, shift = pos+1, shift+7 {
		b := data[pos]
		digit := int64(int8(b<<1) >> 1)
		if shift+7 >= bits {
			if sign := digit >> (bits - shift - 1); b >= 0x80 || sign != 0 && sign != -1 {
				return int64(c.failInteger(b, bits, what))
			}
		}
		if b < 0x80 {
			c.pos = pos + 1
			return value | digit<<(shift&63)
		}
		value |= int64(b&0x7f) << (shift & 63)
	}
	c.fail(c.pos, "%s: expected %s", unexpectedEnd, what)
	return 0
}

func (c *cursor) failInteger(last byte, bits uint, what string) uint64 {
	if last >= 0x80 {
		c.fail(c.pos, "integer representation too long: expected %s in at most %d bytes", what, (bits+6)/7)
	} else {
		c.fail(c.pos, "integer too large: expected %s of at most %d bits", what, bits)
	}
	return 0
}

// length reads a number of bytes, or of items that take at least a byte each,
// and checks that the input has that many left.
func (c *cursor) length(what string) int {
	start := c.pos
	n := c.u32(what)
	if uint64(n) > uint64(c.remaining()) {
		c.fail(start, "length out of bounds: %s is %d, with %d bytes left before an %s", what, n, c.remaining(), unexpectedEnd)
		return 0
	}
	return int(n)
}

// bytes reads a length and that many bytes, which it shares with the input.
func (c *cursor) bytes(what string) []byte {
	n := c.length(what)
	c.pos += n
	return c.since(c.pos - n)
}

// since returns the input from start to here. Appending to it copies.
func (c *cursor) since(start int) []byte { return c.data[start:c.pos:c.pos] }

func (c *cursor) name() string {
	start := c.pos
	b := c.bytes("the length of a name")
	if !utf8.Valid(b) {
		c.fail(start, "malformed UTF-8 encoding in the name %.200q", b)
	}
	return string(b)
}

// vector reads a count and that many items. An item in memory can be far larger
// than its encoding, so a long vector grows only as its items prove to be there.
func vector[T any](c *cursor, item func() T) []T {
	n := c.length("a count")
	if n == 0 {
		return nil
	}
	var items []T
	for len(items) < n && c.err == nil {
		if len(items) == cap(items) {
			more := min(n-len(items), max(1<<10, 64*len(items)))
			if !afford[T](c, more) {
				break
			}
			items = slices.Grow(items, more)
		}
		items = append(items, item())
	}
	return items
}

// afford takes room for n items, and reports whether c is still without an error.
func afford[T any](c *cursor, n int) bool {
	if c.room != nil {
		*c.room -= int64(n) * int64(reflect.TypeFor[T]().Size())
		if *c.room < 0 {
			c.fail(c.pos, "no room is left")
		}
	}
	return c.err == nil
}
