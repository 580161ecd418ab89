package abi

import (
	"net"
	"os"
	"testing"

	"golang.org/x/sys/windows"
)

func TestWinsockErrors(t *testing.T) {
	errnoOf := func(code windows.Errno) Errno {
		return ErrnoOf(&net.OpError{Op: "read", Err: os.NewSyscallError("wsarecv", code)})
	}
	for code, want := range map[windows.Errno]Errno{
		windows.WSAECONNRESET: 15, windows.ERROR_NETNAME_DELETED: 15, windows.WSAECONNABORTED: 13,
		windows.WSAESHUTDOWN: 64, windows.WSAENOTCONN: 53, windows.WSAETIMEDOUT: 73, windows.WSAENETRESET: 39,
	} {
		if got := errnoOf(code); got != want {
			t.Errorf("code %d gives %v, want %v", code, got, want)
		}
	}
	for code := windows.WSAEWOULDBLOCK; code <= windows.WSAENOTEMPTY; code++ {
		if errnoOf(code) == EIO && code != windows.WSAETOOMANYREFS { // which WASI has no name for
			t.Errorf("code %d has no meaning", code)
		}
	}
}
