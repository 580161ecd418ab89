package raw

import (
	"math"
	"testing"
)

func TestBits(t *testing.T) {
	if got := Bits(int32(-1)); got != math.MaxUint32 {
		t.Errorf("Bits(int32(-1)) = %#x", got)
	}
	if got := FromBits[float32](7<<32 | Bits(float32(1.5))); got != 1.5 {
		t.Errorf("float32 came back as %v", got)
	}
	if got := FromBits[int64](Bits(int64(-2))); got != -2 {
		t.Errorf("int64 came back as %v", got)
	}
	b := Bytes(make([]uint64, 1))
	copy(b, []byte{1, 2, 3, 4, 5, 6, 7, 8})
	if LoadAtomic(b[4:]) != 0x08070605 || LoadAtomic(b) != 0x0807060504030201 {
		t.Error("LoadAtomic is not little-endian")
	}
}
