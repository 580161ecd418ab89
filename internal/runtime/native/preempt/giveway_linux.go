//go:build amd64 || arm64

package preempt

import (
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// doorbell is a file that becomes readable whenever it is written to.
var doorbell = sync.OnceValues(func() (syscall.RawConn, error) {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "eventfd").SyscallConn()
})

// giveWay lets the threads run that wait for this processor, and returns once Go's scheduler
// has polled the network. After runtime.Gosched that would find this goroutine ready, and
// look no further.
func giveWay() {
	_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // it cannot fail
	bell, err := doorbell()
	if err != nil {
		runtime.Gosched()
		return
	}
	// Read calls this once, waits in the network poller because it has returned false, and
	// calls it again when the poller has seen the write. Nothing closes the doorbell.
	rung := false
	_ = bell.Read(func(fd uintptr) (done bool) {
		if rung {
			return true
		}
		rung = true
		one := []byte{1, 7: 0}
		_, err := unix.Write(int(fd), one)
		return err != nil
	})
}
