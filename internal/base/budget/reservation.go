package budget

import (
	"context"
	"sync"
)

// A reservation is one job's right to memory. It bounds all the jobs of the process together:
//
//   - Each has a little without asking: an eighth of the limit, over the number of processors.
//   - What they need beyond that comes from a pool of another eighth.
//   - One at a time may overflow, and take up to the whole limit.
//
// A job waits if neither the pool nor the overflow is to be had. The one that overflows never
// waits, so all finish in the end. Waiting delays a job, but never decides whether it is refused.
type reservation struct {
	limit     int64
	own       int64 // what it has without asking
	pooled    int64
	overflows bool
	covered   int64 // what it may take as it stands
}

var shared struct {
	sync.Mutex
	pooled     int64
	overflowed bool
	changed    chan struct{} // if a job waits, closed once there is more room
}

func newReservation(limit Limit, processors int) reservation {
	own := limit.bytes() / 8 / int64(processors)
	return reservation{limit: limit.bytes(), own: own, covered: own}
}

// isLarge reports whether the job has needed more than an idle worker may keep.
func (r *reservation) isLarge() bool { return r.covered > r.own }

// cover returns once r covers so many bytes, which are within the limit, or ctx is done.
func (r *reservation) cover(ctx context.Context, bytes int64) error {
	for bytes > r.covered {
		changed := r.try(min(bytes+bytes/4, r.limit))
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

// try makes r cover so many bytes, or returns what to wait for before the next try.
func (r *reservation) try(bytes int64) (changed <-chan struct{}) {
	shared.Lock()
	defer shared.Unlock()
	switch more := bytes - r.covered; {
	case shared.pooled+more <= r.limit/8:
		shared.pooled += more
		r.pooled += more
		r.covered = bytes
	case !shared.overflowed:
		r.leavePool()
		shared.overflowed, r.overflows = true, true
		r.covered = r.limit
	default:
		if shared.changed == nil {
			shared.changed = make(chan struct{})
		}
		return shared.changed
	}
	return nil
}

func (r *reservation) release() {
	if !r.isLarge() {
		return
	}
	shared.Lock()
	defer shared.Unlock()
	if r.overflows {
		shared.overflowed = false
	}
	r.leavePool()
	*r = reservation{}
}

// leavePool gives back r's part of the pool, and wakes those who wait. It needs the lock.
func (r *reservation) leavePool() {
	shared.pooled -= r.pooled
	r.pooled = 0
	if shared.changed != nil {
		close(shared.changed)
		shared.changed = nil
	}
}
