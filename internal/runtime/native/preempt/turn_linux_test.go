//go:build amd64 || arm64

package preempt

import (
	"os"
	"runtime"
	"testing"
	"time"
)

// On one processor, only a poll of the network can wake the reader.
func TestGivingWayServesWhoeverWaitsForTheNetwork(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = r.Close(), w.Close() }()
	const rounds = 20
	served := make(chan struct{}, rounds)
	go func() {
		for _, err := r.Read([]byte{0}); err == nil; _, err = r.Read([]byte{0}) {
			served <- struct{}{}
		}
	}()
	for range rounds {
		if _, err := w.Write([]byte{1}); err != nil {
			t.Fatal(err)
		}
		giveWay()
		runtime.Gosched() // the reader may be behind this goroutine in the queue
	}
	if len(served) < rounds/2 {
		t.Errorf("%d of %d writes were read meanwhile", len(served), rounds)
	}
}

func TestTurnsGrowUnlessCallsArrive(t *testing.T) {
	locked := func(change func()) {
		monitor.Lock()
		defer monitor.Unlock()
		change()
	}
	const crowd = 1 << 20
	locked(func() { monitor.active += crowd })
	defer locked(func() { monitor.active, monitor.contended = monitor.active-crowd, false })

	w := &Watch{registered: true, turn: turn{end: never}}
	next := func() time.Duration {
		w.turn.end = 0
		w.TakeTurns()
		return w.turn.length
	}
	w.TakeTurns()
	for last := w.turn.length; last < longestTurn; last = w.turn.length {
		if next() < min(2*last, longestTurn) {
			t.Fatalf("after a turn of %v comes one of %v", last, w.turn.length)
		}
	}
	locked(func() {
		if w.turnEnd() != never {
			t.Error("the longest turn has an alarm")
		}
	})
	// On a busy machine the wait may be long, and so the turn.
	for try := 0; w.turn.length != shortestTurn; try++ {
		locked(func() { monitor.arrivals++ })
		if next() != shortestTurn && try == 100 {
			t.Fatal("turns stay long while calls arrive")
		}
	}
}

func TestOnlySuspectsGetAnAlarmFromTheirStart(t *testing.T) {
	monitor.Lock()
	defer monitor.Unlock()
	defer func() { monitor.contended, monitor.suspects = false, [maxSuspects]suspect{} }()
	takesTurns := func(callee uint64) bool {
		w := &Watch{Callee: callee, turn: turn{end: never}}
		return w.turnEnd() != never
	}
	monitor.contended = true
	const slow, forgiven, quick = 1, 2, 3
	addSuspect(slow, now().add(time.Hour))
	addSuspect(forgiven, now())
	if !takesTurns(slow) || takesTurns(forgiven) || takesTurns(quick) {
		t.Errorf("turns are taken by the slow: %v, the forgiven: %v, the quick: %v", takesTurns(slow), takesTurns(forgiven), takesTurns(quick))
	}
	for other := range uint64(2 * maxSuspects) {
		addSuspect(100+other, now().add(2*time.Hour))
	}
	if !takesTurns(slow) {
		t.Error("a suspect that was crowded out takes no turns")
	}
}
