package abi

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"syscall"
	"testing"
	"time"
)

func TestErrnoOfPrefersTheExactCode(t *testing.T) {
	for err, want := range map[error]Errno{
		nil:                                      Success,
		ENOTCAPABLE:                              ENOTCAPABLE,
		&fs.PathError{Err: syscall.ENOTEMPTY}:    ENOTEMPTY, // which is also an fs.ErrExist
		&fs.PathError{Err: syscall.EPERM}:        EPERM,     // which is also an fs.ErrPermission
		fmt.Errorf("zip: %w", fs.ErrNotExist):    ENOENT,
		errors.New("a failure of no known kind"): EIO,
	} {
		if got := ErrnoOf(err); got != want {
			t.Errorf("%v: got %v, want %v", err, got, want)
		}
	}
}

func TestTimestampsRoundTripOrSaturate(t *testing.T) {
	for _, timestamp := range []uint64{0, 1, 1e9, math.MaxInt64 + 1} {
		if got := Timestamp(Time(timestamp)); got != timestamp {
			t.Errorf("%d comes back as %d", timestamp, got)
		}
	}
	if got := Timestamp(time.Unix(-1, 0)); got != 0 {
		t.Errorf("a time before 1970 gives %d", got)
	}
	if got := Timestamp(time.Unix(1<<40, 0)); got != math.MaxUint64 {
		t.Errorf("a time in the far future gives %d", got)
	}
}
