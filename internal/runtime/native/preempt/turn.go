package preempt

import "time"

// Go lets a goroutine keep its processor for 10 ms, and looks at the network only from a
// processor that is idle. So a few long calls would hold up every request of a server.
//
// While the process is crowded, which means that the monitor knows of as many running or recent
// calls as there are processors, a long call therefore runs in turns. An alarm ends each turn, and the call then
// gives way: it waits behind all that is ready to run. Turns stay short while new calls keep
// arriving. Otherwise they double until they are as long as the scheduler's own, so that a
// batch of long calls pays next to nothing.
//
// A call normally takes turns only once it is registered. But the monitor is late to notice
// a long call, and cannot run while guests hold all processors. So after a long call has been
// in the way of a new one, the process counts as contended for a while. Every call of the same
// function, which is now a suspect, then gets an alarm from its start. Calls of other functions
// are spared the two system calls that this takes.
const (
	shortestTurn  = 200 * time.Microsecond
	longestTurn   = TickPeriod
	contendedSpan = 100 * time.Millisecond
)

// A turn is the state of a registered call. The monitor's lock guards it.
type turn struct {
	length   time.Duration
	end      instant // never, until the call has first yielded
	arrivals uint64  // the monitor's count, when the turn began
}

// crowded needs the monitor's lock.
func crowded() bool { return monitor.active >= monitor.processors }

// turnEnd returns when the guest should next yield for the sake of others, or never.
// It needs the monitor's lock.
func (w *Watch) turnEnd() instant {
	takesTurns := w.registered && crowded()
	if monitor.contended && !takesTurns {
		takesTurns = w.registered || isSuspect(w.Callee)
	}
	switch {
	case !takesTurns || w.turn.length >= longestTurn:
		return never
	case w.turn.end == never:
		return now().add(shortestTurn)
	}
	return w.turn.end
}

// TakeTurns follows Yielded. If the call's turn is over it gives way, and starts the next.
func (w *Watch) TakeTurns() {
	monitor.Lock()
	defer monitor.Unlock()
	t := &w.turn
	start := now()
	switch {
	case t.end == never:
		*t = turn{length: shortestTurn, end: start.add(shortestTurn), arrivals: monitor.arrivals}
		return
	case start < t.end:
		return
	case crowded() || monitor.contended:
		t.giveWay(w.Callee, start)
	}
	t.beginNext(start)
}

// giveWay unlocks the monitor's lock while it waits.
func (t *turn) giveWay(callee uint64, start instant) {
	wasCrowded := crowded()
	monitor.Unlock()
	giveWay()
	monitor.Lock()
	if wasCrowded && t.arrivals != monitor.arrivals {
		monitor.contended = true
		monitor.contendedUntil = start.add(contendedSpan)
		addSuspect(callee, monitor.contendedUntil)
	}
}

// beginNext takes the time at which the last turn ended.
func (t *turn) beginNext(lastEnd instant) {
	t.length *= 2
	if t.arrivals != monitor.arrivals {
		t.length = shortestTurn
		t.arrivals = monitor.arrivals
	}
	resumed := now()
	othersTakeWholeSlices := resumed.since(lastEnd) > longestTurn
	if t.length > longestTurn || othersTakeWholeSlices {
		t.length = longestTurn
	}
	t.end = resumed.add(t.length)
}
