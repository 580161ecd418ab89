package codegen

import (
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/ssa"
)

// Picks describes a shuffle. Byte i of the result is byte number Picks[i] of the two operands laid
// end to end.
type Picks [16]byte

// Second is the first pick that names a byte of the second operand.
const Second = 16

// PicksOf returns the bytes of a vector constant.
func (s *Selector) PicksOf(constant ssa.Value) (p Picks) {
	for i, half := range s.f.ConstBits(constant) {
		binary.LittleEndian.PutUint64(p[8*i:], half)
	}
	return p
}

// PicksConst returns the vector constant that has the given bytes.
func (s *Selector) PicksConst(p Picks) ssa.Value {
	return s.f.VectorConst([2]uint64{binary.LittleEndian.Uint64(p[:]), binary.LittleEndian.Uint64(p[8:])})
}

// Lanes returns the same shuffle in terms of lanes of the given size, if it moves only whole ones.
// The first 16/size entries of the result count.
func (p Picks) Lanes(size int) (lanes Picks, ok bool) {
	for i, pick := range p {
		within := i % size
		lane := p[i-within] / byte(size)
		if int(pick) != int(lane)*size+within {
			return lanes, false
		}
		lanes[i/size] = lane
	}
	return lanes, true
}
