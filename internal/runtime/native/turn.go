package native

import "time"

// Go lets a goroutine keep its processor for 10 ms, and looks at the network only from one
// that is idle. So a few slow guests would hold up every request of a server. While there
// are enough guests to take all processors, a slow call therefore runs in short turns,
// which the thread's alarm ends. Between turns it waits behind all that is ready to run.
//
// A call counts as slow from its second signal on. Turns stay short while new calls keep
// coming, and otherwise double until they are as long as the scheduler's own.
const (
	shortestTurn, longestTurn = 200 * time.Microsecond, TickPeriod
	// The monitor is late to notice a slow call, and cannot run while guests hold all
	// processors. So for this long after one has been in the way, every call gets an alarm.
	wariness = 100 * time.Millisecond
)

// A turn is the state of an armed call. The monitor's lock guards it.
type turn struct {
	length   time.Duration
	end      instant
	arrivals uint64 // the monitor's count, when the turn began
}

// crowded reports whether guests may be holding all processors. It needs the monitor's lock.
func crowded() bool { return monitor.active >= monitor.processors }

// turnEnd returns when the guest should next be signalled for the sake of others, or never.
// It needs the monitor's lock.
func (w *watch) turnEnd() instant {
	if !monitor.wary && (!w.armed || !crowded()) || w.turn.length >= longestTurn {
		return never
	}
	if w.turn.end == never {
		return now().add(shortestTurn)
	}
	return w.turn.end
}

// takeTurns is for an armed guest that has been signalled.
func (w *watch) takeTurns() {
	monitor.Lock()
	defer monitor.Unlock()
	t, start := &w.turn, now()
	switch {
	case t.end == never:
		*t = turn{shortestTurn, start.add(shortestTurn), monitor.arrivals}
		return
	case start < t.end:
		return
	case crowded() || monitor.wary:
		wasCrowded := crowded()
		monitor.Unlock()
		giveWay()
		monitor.Lock()
		if wasCrowded && t.arrivals != monitor.arrivals {
			monitor.wary, monitor.waryUntil = true, start.add(wariness)
		}
	}
	if t.length *= 2; t.arrivals != monitor.arrivals {
		t.length, t.arrivals = shortestTurn, monitor.arrivals
	}
	resumed := now()
	if t.length > longestTurn || resumed.since(start) > longestTurn { // others take whole slices too
		t.length = longestTurn
	}
	t.end = resumed.add(t.length)
}
