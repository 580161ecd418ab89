//go:build !linux || !(amd64 || arm64)

package preempt

import (
	"errors"
	"runtime"
	"sync/atomic"
	"time"
)

// A Thread is never signalled here, since all code is checked.
type Thread struct {
	id    int
	err   error
	ticks atomic.Uint32
}

func currentThread() *Thread { return &Thread{err: errors.ErrUnsupported} }

func (*Thread) signal() {}

func (*Thread) signalBy(instant, *alarm) {}

func (*Thread) cancelAlarm(*alarm) {}

func (*Thread) isCurrent() bool { return false }

// SignalEvery is not to be had here.
func (*Thread) SignalEvery(time.Duration) (stop func(), err error) { return nil, errors.ErrUnsupported }

func giveWay() { runtime.Gosched() }
