package system

import (
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero/sys"
)

// HostWalltime is a sys.Walltime that reads the host's clock.
func HostWalltime() (sec int64, nsec int32) {
	now := time.Now()
	return now.Unix(), int32(now.Nanosecond())
}

// hostOrigin lies a little in the past, as Go's runtime takes a reading of zero for a broken clock.
var hostOrigin = time.Now().Add(-time.Millisecond)

// HostNanotime is a sys.Nanotime that reads the host's clock.
func HostNanotime() int64 { return int64(time.Since(hostOrigin)) }

// fakeEpoch is the first reading of the fake time of day, the start of 2022, in seconds since 1970.
const fakeEpoch = 1640995200

// A fakeTimer advances by a millisecond after each reading.
type fakeTimer struct{ next atomic.Int64 }

func (t *fakeTimer) read() time.Duration {
	return time.Duration(t.next.Add(int64(time.Millisecond))) - time.Millisecond
}

// A clock is a wasi.Clock made of a Config's functions, with a fake in place of each that is nil.
type clock struct {
	walltime                sys.Walltime
	nanotime                sys.Nanotime
	fakeWall, fakeMonotonic fakeTimer
	// lastWait is the latest wait in real time that fakeMonotonic has not been told about.
	lastWait atomic.Pointer[wait]
}

type wait struct {
	start  time.Time
	length time.Duration
}

func (c *clock) Now() time.Time {
	if c.walltime == nil {
		return time.Unix(fakeEpoch, int64(c.fakeWall.read()))
	}
	sec, nsec := c.walltime()
	return time.Unix(sec, int64(nsec))
}

func (c *clock) Elapsed() time.Duration {
	if c.nanotime != nil {
		return time.Duration(c.nanotime())
	}
	if c.lastWait.Load() != nil {
		c.countWait()
	}
	return c.fakeMonotonic.read()
}

// countWait advances the fake monotonic clock by a wait that has run to its end. Otherwise a
// guest that sleeps until that clock reaches some time, as Go does, would wait over and over.
func (c *clock) countWait() {
	if last := c.lastWait.Swap(nil); last != nil && time.Since(last.start) >= last.length {
		c.fakeMonotonic.next.Add(int64(last.length))
	}
}

// After waits in real time. Unless the Config has RealSleep, it serves only a guest that
// waits for input as well.
func (c *clock) After(d time.Duration) <-chan time.Time {
	if c.nanotime == nil {
		c.lastWait.Store(&wait{time.Now(), d})
	}
	return time.After(d)
}

// sleeper returns wasi.Config.Sleep.
func (c *Config) sleeper() func(time.Duration) {
	switch {
	case c.RealSleep:
		return nil
	case c.Nanosleep == nil:
		return func(time.Duration) {}
	}
	return func(d time.Duration) { c.Nanosleep(int64(d)) }
}
