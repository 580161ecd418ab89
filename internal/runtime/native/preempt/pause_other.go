//go:build !darwin && !freebsd && !windows && !(linux && (amd64 || arm64))

package preempt

import "time"

func pause(d time.Duration) { time.Sleep(d) }
