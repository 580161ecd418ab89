package precompiled

import "hash/crc32"

// A CRC is the remainder of a polynomial over GF(2), with x⁰ in its top bit.
const polynomialOne = 1 << 31

// joinSums returns the CRC-32 of two runs of bytes, one after the other, from the sum of
// each. Every byte that follows the first run multiplies its sum by x⁸.
func joinSums(first, second uint32, secondSize int) uint32 {
	power := uint32(polynomialOne >> 8)
	for n := secondSize; n > 0; n >>= 1 {
		if n&1 != 0 {
			first = multiply(first, power)
		}
		power = multiply(power, power)
	}
	return first ^ second
}

// multiply returns a times b, modulo the polynomial of CRC-32.
func multiply(a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		if a&polynomialOne != 0 {
			product ^= b
		}
		b = b>>1 ^ (b&1)*crc32.IEEE // times x
	}
	return product
}
