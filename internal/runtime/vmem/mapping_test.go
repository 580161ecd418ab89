package vmem

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestMappingGrowsInPlaceAndDiscards(t *testing.T) {
	m, err := Reserve(Exactly(8 << 20))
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

func urgently(size uint64) Request { return Request{Least: size, Most: size, Urgent: true} }

func noSystemLimit() uint64 { return math.MaxUint64 }

func TestBudgetRefuses(t *testing.T) {
	b := &budget{maxBytes: 64 << 20, maxAreas: 5, spaceLeft: noSystemLimit}
	if size, err := b.tryTake(Request{Least: 1 << 20, Most: 1 << 30, Urgent: true}, baseAreas); err != nil || size != 8<<20 {
		t.Fatalf("a flexible request got %d bytes, %v", size, err)
	}
	for _, request := range []Request{urgently(57 << 20), urgently(math.MaxUint64), Exactly(56 << 20)} {
		if _, err := b.tryTake(request, baseAreas); !errors.Is(err, ErrExhausted) {
			t.Errorf("%+v: %v", request, err)
		}
	}
	if _, err := b.tryTake(Exactly(1<<20), baseAreas); err != nil {
		t.Fatal(err)
	}
	if _, err := b.tryTake(urgently(1), baseAreas); !errors.Is(err, ErrExhausted) {
		t.Errorf("a third mapping: %v", err)
	}
	b.give(1<<20, baseAreas)
	if _, err := b.tryTake(urgently(56<<20), baseAreas); err != nil {
		t.Errorf("an urgent request for all that is left: %v", err)
	}
}

func TestARoomyBudgetGivesAllOrNothing(t *testing.T) {
	if !Vast {
		t.Skip("skipped: no process is roomy here")
	}
	b := &budget{maxBytes: 4 * roomyBytes, maxAreas: 1 << 20, spaceLeft: noSystemLimit}
	request := Request{Least: 1 << 20, Most: 1 << 30}
	for {
		size, err := b.tryTake(request, baseAreas)
		if err != nil {
			break
		}
		if size != request.Most {
			t.Fatalf("with %d bytes taken, a request got only %d", b.bytes, size)
		}
	}
	request.Urgent = true
	if size, err := b.tryTake(request, baseAreas); size != request.Most {
		t.Errorf("an urgent request got %d bytes, %v", size, err)
	}
}

func TestEachMappingIsGivenBackOnce(t *testing.T) {
	Trim()
	before, _ := Usage()
	for i := range 10 {
		m, err := Reserve(Exactly(1))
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
