package preempt

// CurrentThread returns the thread that the goroutine runs on, and is best locked to. The
// handler of Signal must be in place, since the thread gets ticks from now on.
func CurrentThread() *Thread {
	monitor.Lock()
	defer monitor.Unlock()
	return currentThread()
}

// TakeTicks returns the number of ticks that the thread has had outside guest code since the last call.
func (t *Thread) TakeTicks() uint32 { return t.ticks.Swap(0) }

// Err returns the reason, if there is one, why the thread gets no ticks.
func (t *Thread) Err() error { return t.err }
