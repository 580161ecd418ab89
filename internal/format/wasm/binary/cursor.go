package binary

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"
)

// A cursor reads the format's primitive values. After an error it is at the end of its input, reads
// zeros, and keeps that first error. So callers need to check only where they loop or finish.
// A parameter called "what" names the expected value, for the error.
type cursor struct {
	data       []byte
	pos        int
	base       uint32 // the offset of data[0] in the module
	err        *Error
	memoryLeft *int64 // the bytes that decoded values may still take; nil for no limit
}

const unexpectedEnd = "unexpected end of section or function"

func (c *cursor) offset() uint32 { return c.base + uint32(c.pos) }

func (c *cursor) remaining() int { return len(c.data) - c.pos }

// fail records an error at pos, unless there is one already, and skips the rest of the input.
func (c *cursor) fail(pos int, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Offset: c.base + uint32(pos), Message: fmt.Sprintf(format, args...)}
	}
	c.pos = len(c.data)
}

// A byte of a LEB128 number holds seven bits of it, the lowest first, and a flag.
const (
	lebDigit = 0x7f
	lebMore  = 0x80 // another byte follows
)

// signedDigit returns the seven bits of a LEB128 byte, extended by their sign.
func signedDigit(b byte) int64 { return int64(int8(b<<1) >> 1) }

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

// unsigned reads a LEB128 number that must fit in the given bits. The masks on the shifts, here
// and in signed, only spare them a range check.
func (c *cursor) unsigned(bits uint, what string) uint64 {
	var value uint64
	data := c.data
	for pos, shift := c.pos, uint(0); uint(pos) < uint(len(data)); pos, shift = pos+1, shift+7 {
		b := data[pos]
		value |= uint64(b&lebDigit) << (shift & 63)
		// In the last byte that is allowed, the unused bits and the flag must all be zero.
		if shift+7 >= bits && b>>(bits-shift) != 0 {
			return c.failInteger(b, bits, what)
		}
		if b < lebMore {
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
		digit := signedDigit(b)
		if shift+7 >= bits {
			// This is the last byte that is allowed. Its unused bits must repeat the sign.
			signAndUnused := digit >> (bits - shift - 1)
			overflows := signAndUnused != 0 && signAndUnused != -1
			if b >= lebMore || overflows {
				return int64(c.failInteger(b, bits, what))
			}
		}
		if b < lebMore {
			c.pos = pos + 1
			return value | digit<<(shift&63)
		}
		value |= int64(b&lebDigit) << (shift & 63)
	}
	c.fail(c.pos, "%s: expected %s", unexpectedEnd, what)
	return 0
}

func (c *cursor) failInteger(last byte, bits uint, what string) uint64 {
	if last >= lebMore {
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
		c.fail(start, "length out of bounds: %s is %d, with %d bytes left before an %s",
			what, n, c.remaining(), unexpectedEnd)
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

// since returns the input from start up to the cursor. It has no spare capacity, so appending to it
// cannot overwrite the input.
func (c *cursor) since(start int) []byte { return c.data[start:c.pos:c.pos] }

func (c *cursor) name() string {
	start := c.pos
	b := c.bytes("the length of a name")
	if !utf8.Valid(b) {
		c.fail(start, "malformed UTF-8 encoding in the name %.200q", b)
	}
	return string(b)
}

// vector reads a count and that many items. An item in memory can be far larger than its encoding,
// so the count is not trusted: a long vector grows only as its items prove to be there.
func vector[T any](c *cursor, item func() T) []T {
	const firstCapacity, growthFactor = 1 << 10, 64
	n := c.length("a count")
	if n == 0 {
		return nil
	}
	var items []T
	for len(items) < n && c.err == nil {
		if len(items) == cap(items) {
			more := min(n-len(items), max(firstCapacity, growthFactor*len(items)))
			spendMemory[T](c, more)
			if c.err != nil {
				break
			}
			items = slices.Grow(items, more)
		}
		items = append(items, item())
	}
	return items
}

// spendMemory counts n values of type T against the limit on memory. If that is exceeded it makes c
// fail, and DecodeWithin replaces the error with a *budget.Error.
func spendMemory[T any](c *cursor, n int) {
	if c.memoryLeft == nil {
		return
	}
	*c.memoryLeft -= int64(n) * int64(reflect.TypeFor[T]().Size())
	if *c.memoryLeft < 0 {
		c.fail(c.pos, "no room is left")
	}
}
