//go:build amd64 || arm64

package preempt

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// pauseTimer serves pause. Go's own timers round up to a millisecond in an idle process,
// and follow a false clock if the monitor was started under testing/synctest.
var pauseTimer = sync.OnceValues(func() (int, *os.File) {
	fd, _ := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	return fd, os.NewFile(uintptr(fd), "timerfd") // nil after an error
})

// pause sleeps. Only one goroutine may at a time.
func pause(d time.Duration) {
	if pauseOnTimer(d) != nil {
		time.Sleep(d)
	}
}

func pauseOnTimer(d time.Duration) error {
	fd, file := pauseTimer()
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
	if err := unix.TimerfdSettime(fd, 0, &setting, nil); err != nil {
		return err
	}
	var expirations [8]byte
	_, err := file.Read(expirations[:])
	return err
}
