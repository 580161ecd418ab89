package stream

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// fileDeadline extends set to synchronous handles, such as inherited pipes and the
// console. They have no deadlines, but what is under way on them can be cancelled.
func fileDeadline(file *os.File, set deadline) deadline {
	return func(t time.Time) error {
		err := set(t)
		if t.IsZero() || !errors.Is(err, os.ErrNoDeadline) {
			return err
		}
		conn, err := file.SyscallConn()
		if err != nil {
			return err
		}
		return conn.Control(func(handle uintptr) {
			_ = windows.CancelIoEx(windows.Handle(handle), nil) // it fails if nothing is under way yet
		})
	}
}
