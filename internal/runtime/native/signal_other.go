//go:build !linux || !(amd64 || arm64)

package native

import (
	"errors"
	"runtime"
	"sync/atomic"
)

// Our handler is not ported here, so all code is checked.
const hasHandler = false

func newArenaPages(int) (codePages, error) { return nil, errors.ErrUnsupported }

func newAppendOnly(int, int, bool) (*appendOnly, error) { return nil, errors.ErrUnsupported }

type appendOnly struct{ data, code []byte }

func (*appendOnly) write(uint32, []byte) error { return errors.ErrUnsupported }

func (*appendOnly) seal() {}

func (*appendOnly) free() {}

type thread struct {
	id    int
	err   error
	ticks atomic.Uint32
}

func currentThread() *thread { return &thread{err: errors.ErrUnsupported} }

func (*thread) signal() {}

func (*thread) signalBy(instant) {}

func (*thread) cancelAlarm() {}

func giveWay() { runtime.Gosched() }

func handleSignals() error { return errors.ErrUnsupported }
