//go:build darwin || freebsd

package preempt

import (
	"time"

	"golang.org/x/sys/unix"
)

// pause sleeps by the real clock, which Go's timers do not under testing/synctest.
func pause(d time.Duration) {
	timeout := unix.NsecToTimeval(int64(d))
	_, _ = unix.Select(0, nil, nil, nil, &timeout) // a signal only shortens it
}
