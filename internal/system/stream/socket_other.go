//go:build !(linux || darwin || freebsd)

package stream

import "net"

// Here a socket of the host is a writer like any other.

type hostSocket struct{}

func newHostSocket(net.Conn, *Signal) *hostSocket { return nil }
func (*hostSocket) write([][]byte) (int, error)   { return 0, nil }
func (*hostSocket) writable() bool                { return true }
