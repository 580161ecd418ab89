package a64

import "encoding/binary"

// AppendVeneer appends a jump over any distance from its own start.
func AppendVeneer(code []byte, distance int32) []byte {
	return Append(encodeAddress(code, uint32(IP0), distance, true), Br.Of(4)|N(IP0))
}

// Page is the immediate of an Adrp at one offset for the page of another. The
// offsets count from the start of a page.
func Page(at, target int32) Word { return relative(target>>12 - at>>12) }

// Patch makes the B or Bl, or the Adrp and AddImm, that end at an offset refer to
// target. Their immediates must be zero, and code must start a page.
func Patch(code []byte, end, target uint32) {
	fill := func(at uint32, fields Word) {
		binary.LittleEndian.PutUint32(code[at:], binary.LittleEndian.Uint32(code[at:])|uint32(fields))
	}
	last := end - WordSize
	if w := Word(binary.LittleEndian.Uint32(code[last:])); w == B.Of(4) || w == Bl.Of(4) {
		fill(last, jumpBy(int32(target-last)))
		return
	}
	low, _ := Arithmetic(uint64(target & 0xfff))
	fill(last-WordSize, Page(int32(last-WordSize), int32(target)))
	fill(last, low)
}
