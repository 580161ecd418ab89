package stream

import (
	"bytes"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
)

// lineBlock is how far a lineSource reads ahead.
const lineBlock = 4 << 10

// A lineSource ends each read at a newline, a full buffer or the end of input, so that
// its size depends on the input and not on how that arrives.
type lineSource struct {
	source
	block   [1][]byte
	pending bytes.Buffer
	ended   bool  // the input ends after pending
	err     error // the failure that ended it, if any
}

func newLineSource(inner source) *lineSource {
	return &lineSource{source: inner, block: [1][]byte{make([]byte, lineBlock)}}
}

func (s *lineSource) read(bufs [][]byte) (int, error) {
	room := min(iovec.Len(bufs), maxChunk)
	for {
		fits := s.pending.Bytes()[:min(room, s.pending.Len())]
		newline := bytes.IndexByte(fits, '\n')
		switch {
		case newline >= 0:
			return iovec.Scatter(bufs, s.pending.Next(newline+1)), nil
		case len(fits) == room, len(fits) > 0 && s.ended:
			return iovec.Scatter(bufs, s.pending.Next(len(fits))), nil
		case s.ended:
			s.ended = false
			return 0, s.err
		}
		n, err := s.source.read(s.block[:])
		if err == abi.EAGAIN {
			return 0, err
		}
		s.pending.Write(s.block[0][:n])
		s.ended = n == 0
		s.err = err
	}
}
