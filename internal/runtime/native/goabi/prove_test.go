package goabi

import (
	"runtime"
	"sync"
	"testing"
)

func needGoroutines(t *testing.T) {
	if Current() == 0 {
		if Proven() {
			t.Fatal("a layout was proven without being read")
		}
		t.Skip("skipped: no native code runs on this processor")
	}
}

func TestThisReleaseIsProven(t *testing.T) {
	needGoroutines(t)
	if !Proven() {
		t.Fatalf("%s is not as package goabi believes, so engines fall back to slower code", runtime.Version())
	}
	if !hasThreadIDs {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if got := ThreadID(); got != threadID() {
		t.Errorf("the offsets lead to %d on thread %d", got, threadID())
	}
}

func TestProofHoldsBesideCollections(t *testing.T) {
	needGoroutines(t)
	var collector sync.WaitGroup
	defer collector.Wait()
	collector.Go(func() {
		for range 20 {
			runtime.GC()
		}
	})
	for i := range 200 {
		if _, ok := believed.prove(); !ok {
			t.Fatalf("proof %d failed", i)
		}
	}
}

func TestEveryWrongBeliefIsFound(t *testing.T) {
	needGoroutines(t)
	offsets := map[string]func(*layout) *uintptr{
		"stackLow":   func(l *layout) *uintptr { return &l.stackLow },
		"stackGuard": func(l *layout) *uintptr { return &l.stackGuard },
	}
	if hasThreadIDs {
		offsets["thread"] = func(l *layout) *uintptr { return &l.thread }
	}
	for name, field := range offsets {
		for offset := uintptr(0); offset < 32*word; offset += word {
			wrong := believed
			*field(&wrong) = offset
			if _, ok := wrong.prove(); ok != (wrong == believed) {
				t.Errorf("with %s at %d, the proof gives %t", name, offset, ok)
			}
		}
	}
	wrong := believed
	wrong.poison -= word
	if _, ok := wrong.prove(); ok {
		t.Error("a wrong poison was proven")
	}
}

func BenchmarkProve(b *testing.B) {
	for b.Loop() {
		believed.prove()
	}
}
