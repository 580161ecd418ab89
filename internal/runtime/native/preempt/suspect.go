package preempt

// A suspect is a function that has lately run long, and held up another call; see turn.go.
type suspect struct {
	callee uint64 // as Watch.Callee
	until  instant
}

// maxSuspects bounds monitor.suspects. While all are taken, every function counts as one.
const maxSuspects = 16

// addSuspect needs the monitor's lock.
func addSuspect(callee uint64, until instant) {
	oldest := &monitor.suspects[0]
	for i := range monitor.suspects {
		s := &monitor.suspects[i]
		if s.callee == callee {
			oldest = s
			break
		}
		if s.until < oldest.until {
			oldest = s
		}
	}
	*oldest = suspect{callee, until}
}

// isSuspect needs the monitor's lock.
func isSuspect(callee uint64) bool {
	present := now()
	current := 0
	for _, s := range monitor.suspects {
		if s.until <= present {
			continue
		}
		if s.callee == callee {
			return true
		}
		current++
	}
	return current == maxSuspects
}
