// Package iovec reads and writes lists of buffers, as readv and writev do.
//
// iovec.go has the operations on the lists themselves. vectored.go and serial_freebsd.go
// make the system calls. relay.go reads from the host's code without showing it guest memory.
package iovec

import (
	"cmp"
	"io"
)

// Current, given as an offset, selects a file's own position and advances it.
const Current = -1

// Len returns the total size of bufs.
func Len(bufs [][]byte) int {
	total := 0
	for _, buf := range bufs {
		total += len(buf)
	}
	return total
}

// Skip drops the first n bytes of bufs, in place.
func Skip(bufs [][]byte, n int) [][]byte {
	for len(bufs) > 0 && n >= len(bufs[0]) {
		n -= len(bufs[0])
		bufs = bufs[1:]
	}
	if len(bufs) > 0 {
		bufs[0] = bufs[0][n:]
	}
	return bufs
}

// Gather appends bufs to dst until it holds limit bytes.
func Gather(dst []byte, bufs [][]byte, limit int) []byte {
	for _, buf := range bufs {
		dst = append(dst, buf[:min(len(buf), limit-len(dst))]...)
	}
	return dst
}

// Scatter copies src into bufs and returns how much of it fitted.
func Scatter(bufs [][]byte, src []byte) int {
	total := 0
	for _, buf := range bufs {
		total += copy(buf, src[total:])
	}
	return total
}

// Each stands in for a vectored system call: it applies transfer to each
// buffer, telling it how many bytes came before, until one falls short. The
// end of input is no error, nor is a failure after some progress.
func Each(bufs [][]byte, transfer func(buf []byte, done int64) (int, error)) (int, error) {
	total := 0
	for _, buf := range bufs {
		n, err := transfer(buf, int64(total))
		total += max(n, 0)
		failed := err != nil && err != io.EOF
		if failed && total == 0 {
			return 0, err
		}
		if err != nil || n < len(buf) {
			break
		}
	}
	return total, nil
}

// CheckCount returns the result of a Read or Write of buf by the host's code, or an
// error if its count is impossible.
func CheckCount(buf []byte, n int, err error) (int, error) {
	if n < 0 || n > len(buf) {
		return 0, cmp.Or(err, io.ErrNoProgress)
	}
	return n, err
}
