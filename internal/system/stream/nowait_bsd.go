//go:build darwin || freebsd

package stream

import "golang.org/x/sys/unix"

// pipeRoom is what a pipe that polls as writable takes without blocking: PIPE_BUF.
const pipeRoom = 512

// tryRead fails: these systems have no single read that cannot wait.
func tryRead(int, [][]byte) (int, error) { return 0, unix.ENOTSUP }

// readNow reads a descriptor that was just seen to have input. It fills one
// buffer only, as a second read might block.
func readNow(fd int, bufs [][]byte) (int, error) {
	for len(bufs[0]) == 0 {
		bufs = bufs[1:]
	}
	return unix.Read(fd, bufs[0])
}

// writeNow fails: these systems have no single write that cannot wait.
func writeNow(int, [][]byte) (int, error) { return 0, unix.ENOTSUP }
