//go:build !(linux || darwin || freebsd)

package stream

import (
	"io"

	"github.com/tamarack/tamarack/internal/system/estate"
)

// Here a file of the host is a reader or writer like any other.

const pipeRoom = maxChunk

type hostSink struct{}

func newHostSource(io.Reader, *Signal, *estate.Estate) source { return nil }
func newHostSink(io.Writer) *hostSink                         { return nil }
func (*hostSink) tryWrite([][]byte) int                       { return 0 }
func (*hostSink) blocksInKernel() bool                        { return false }

func (*hostSink) writeWhenReady(Interrupt, *Signal, [][]byte) (int, error) { return 0, nil }
