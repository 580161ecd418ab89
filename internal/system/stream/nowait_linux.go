package stream

import (
	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/system/iovec"
)

// pipeRoom is what a pipe that polls as writable takes without blocking: PIPE_BUF.
const pipeRoom = 4096

// tryRead reads what is there without waiting, or fails.
func tryRead(fd int, bufs [][]byte) (int, error) {
	return unix.Preadv2(fd, bufs, iovec.Current, unix.RWF_NOWAIT)
}

// readNow reads a descriptor that was just seen to have input. Where the
// kernel can, it gives EAGAIN if another reader was quicker.
func readNow(fd int, bufs [][]byte) (int, error) {
	n, err := tryRead(fd, bufs)
	if err == nil || err == unix.EAGAIN {
		return n, err
	}
	return iovec.Read(fd, bufs, iovec.Current)
}

// writeNow writes what fits without waiting, or fails.
func writeNow(fd int, bufs [][]byte) (int, error) {
	return unix.Pwritev2(fd, bufs, iovec.Current, unix.RWF_NOWAIT)
}
