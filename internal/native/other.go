//go:build !linux || !(amd64 || arm64)

package native

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/tamarack/tamarack/internal/layout"
)

// Supported reports whether compiled code can run here.
func Supported() bool { return false }

func install([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func uninstall([]byte) {}

func newStack() (*stack, error) { return nil, errors.ErrUnsupported }

func (*stack) discard() {}

func (*stack) moveGuard(uintptr) error { return errors.ErrUnsupported }

func enter(*control, *layout.FuncRecord, uintptr, bool) {}

func hostEntries() (general, withIntegers uintptr) { return 0, 0 }

func newAppendOnly(int, int, bool) (*appendOnly, error) { return nil, errors.ErrUnsupported }

type appendOnly struct{ data, code []byte }

func (*appendOnly) write(uint32, []byte) error { return errors.ErrUnsupported }

func (*appendOnly) seal() {}

func (*appendOnly) free() {}

type thread struct {
	key   uint64
	err   error
	ticks atomic.Uint32
}

func currentThread() *thread { return &thread{err: errors.ErrUnsupported} }

func (*thread) signal() {}

func handleSignals() error { return errors.ErrUnsupported }

func pause(time.Duration) {}
