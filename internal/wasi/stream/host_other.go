//go:build !(linux || darwin || freebsd)

package stream

import "io"

// Here a file of the host is a reader or writer like any other.

type hostSink struct{}

func newHostSource(io.Reader, *Signal) source { return nil }
func newHostSink(io.Writer) *hostSink         { return nil }
func (*hostSink) tryWrite([][]byte) int       { return 0 }
