package pressure

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

type owner struct{ _ *byte }

// forget takes one unit, which only a collection gives back.
func forget(g *Gauge) {
	runtime.AddCleanup(new(owner), func(g *Gauge) {
		g.Sub(1)
		Found()
	}, g)
	g.Add(1)
}

func collections() uint32 {
	awaitCollection()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumGC
}

func TestForgottenResourcesStayBounded(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	const floor, forgotten = 10, 5000
	g := NewGauge(floor)
	var peak int64
	for range forgotten {
		forget(g)
		peak = max(peak, g.Total())
	}
	if peak > forgotten/10 {
		t.Errorf("%d were held at once", peak)
	}
}

func TestResourcesThatAreGivenBackCauseFewCollections(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	g := NewGauge(10)
	before := collections()
	for range 1000 {
		g.Add(500)
		g.Sub(500)
		awaitCollection()
	}
	if n := collections() - before; n == 0 || n > 100 {
		t.Errorf("got %d collections", n)
	}
}

func TestAPastPeakIsSoonForgotten(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	g := NewGauge(10)
	g.Add(1000)
	awaitCollection()
	g.Sub(1000)
	before := collections()
	recentUntil.Store(0)
	g.Add(11)
	if collections() == before {
		t.Error("nothing was collected")
	}
}

func TestCyclesGrow(t *testing.T) {
	before := Cycles()
	for range 1000 {
		runtime.GC()
		if Cycles() >= before+2 {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("collections go unnoticed")
}

func TestRelieveRunsCleanups(t *testing.T) {
	wastePaidAt.Store(0)
	g := NewGauge(1000)
	for range 20 {
		forget(g)
		if !Relieve(func() bool { return g.Total() == 0 }) {
			t.Fatalf("%d are still held", g.Total())
		}
	}
}

func TestRelieveStopsCollectingInVain(t *testing.T) {
	defer wastePaidAt.Store(0)
	const refusals = 100_000
	before := collections()
	for range refusals {
		if Relieve(func() bool { return false }) {
			t.Fatal("nothing was relieved")
		}
	}
	if n := collections() - before; n == 0 || n > refusals/10 {
		t.Errorf("got %d collections", n)
	}
}

func TestAPaceCollectsInProportionToTheBytes(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var p Pace
	before := collections()
	for range 100 {
		p.Add(leastCost / 10)
		awaitCollection()
	}
	if count := collections() - before; count < 3 || count > 10 {
		t.Errorf("%d collections for ten times the least cost", count)
	}
}
