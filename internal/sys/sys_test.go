package sys

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestMappingGrowsInPlaceAndDiscards(t *testing.T) {
	m, err := Reserve(8<<20, 8<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Release()
	b := m.Bytes()
	for _, size := range []uint64{1, 70_000, 8 << 20} {
		if err := m.Commit(size); err != nil {
			t.Fatal(err)
		}
		b[size-1] = 1
	}
	if err := m.Commit(8<<20 + 1); !errors.Is(err, ErrExhausted) {
		t.Errorf("committing past the end: %v", err)
	}
	m.Discard(69_999)
	if b[0] != 1 || slices.Contains(b[1:], 1) {
		t.Error("Discard must zero from its offset on, and nothing before")
	}
}

func TestBudgetRefuses(t *testing.T) {
	b := &budget{maxBytes: 64 << 20, maxAreas: 5}
	if size, err := b.take(1<<20, 1<<30, baseAreas); err != nil || size != 8<<20 {
		t.Fatalf("a flexible request got %d bytes, %v", size, err)
	}
	for _, size := range []uint64{57 << 20, math.MaxUint64} {
		if _, err := b.take(size, size, baseAreas); !errors.Is(err, ErrExhausted) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	if _, err := b.take(1<<20, 1<<20, baseAreas); err != nil {
		t.Fatal(err)
	}
	if _, err := b.take(1, 1, baseAreas); !errors.Is(err, ErrExhausted) {
		t.Errorf("a third mapping: %v", err)
	}
	b.give(1<<20, baseAreas)
	if _, err := b.take(56<<20, 56<<20, baseAreas); err != nil {
		t.Errorf("after giving back: %v", err)
	}
}

func TestEachMappingIsGivenBackOnce(t *testing.T) {
	Trim()
	before, _ := Usage()
	for i := range 10 {
		m, err := Reserve(1, 1)
		if err != nil {
			t.Fatal(err)
		}
		if i%2 == 0 {
			m.Release()
			m.Release()
		}
	}
	for range 1000 {
		runtime.GC()
		if now, _ := Usage(); now <= before {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("the count of mappings does not return to what it was")
}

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
