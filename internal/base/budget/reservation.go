package budget

import (
	"context"
	"sync"
)

// A reservation is the memory that one job may take. Together, reservations bound all the jobs of
// the process. The memory comes from three sources, which are tried in this order:
//
//   - The private share is an eighth of the limit, divided by the number of processors. Every job
//     has it from the start, so ordinary functions never take the lock.
//   - The pool is another eighth of the limit, shared by all jobs.
//   - The overflow is the right to take up to the whole limit. One job at a time may have it.
//
// A job waits if the pool is too low and another job has the overflow. That job never waits, so
// it finishes and the next can go on.
type reservation struct {
	limit       int64
	private     int64 // the size of the private share
	pooled      int64 // the bytes taken from the pool
	hasOverflow bool
	covered     int64 // the bytes that the job may take without asking for more
}

// sharesPerLimit makes the pool, and all private shares together, an eighth of the limit each.
const sharesPerLimit = 8

// shared is the state of the pool and the overflow, for the whole process.
var shared struct {
	sync.Mutex
	pooled        int64 // the bytes that all jobs have taken from the pool
	overflowTaken bool
	changed       chan struct{} // closed when memory is given back; nil if no job waits
}

func newReservation(limit Limit, processors int) reservation {
	private := limit.bytes() / sharesPerLimit / int64(processors)
	return reservation{limit: limit.bytes(), private: private, covered: private}
}

// isLarge reports whether the job has outgrown its private share.
func (r *reservation) isLarge() bool { return r.covered > r.private }

// cover waits until r covers so many bytes, which must be within the limit, or until ctx is done.
// It asks for a quarter more than is needed, so that a growing job seldom takes the lock.
func (r *reservation) cover(ctx context.Context, bytes int64) error {
	for bytes > r.covered {
		changed := r.tryCover(min(bytes+bytes/4, r.limit))
		if changed == nil {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// tryCover makes r cover so many bytes and returns nil. If it cannot, it returns a channel that
// is closed when another attempt is worthwhile.
func (r *reservation) tryCover(bytes int64) (changed <-chan struct{}) {
	shared.Lock()
	defer shared.Unlock()
	more := bytes - r.covered
	switch {
	case shared.pooled+more <= r.limit/sharesPerLimit:
		shared.pooled += more
		r.pooled += more
		r.covered = bytes
	case !shared.overflowTaken:
		r.leavePool() // the overflow covers everything
		shared.overflowTaken = true
		r.hasOverflow = true
		r.covered = r.limit
	default:
		if shared.changed == nil {
			shared.changed = make(chan struct{})
		}
		return shared.changed
	}
	return nil
}

// release gives back all that r has taken beyond its private share.
func (r *reservation) release() {
	if !r.isLarge() {
		return
	}
	shared.Lock()
	defer shared.Unlock()
	if r.hasOverflow {
		shared.overflowTaken = false
	}
	r.leavePool()
	*r = reservation{}
}

// leavePool gives back r's part of the pool, and wakes the jobs that wait. The caller holds the lock.
func (r *reservation) leavePool() {
	shared.pooled -= r.pooled
	r.pooled = 0
	if shared.changed != nil {
		close(shared.changed)
		shared.changed = nil
	}
}
