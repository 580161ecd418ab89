package iovec

import "io"

// relaySize bounds the buffer of a Relay.
const relaySize = 32 << 10

// maxEmptyReads is how often in a row a reader may return nothing, as in package bufio.
const maxEmptyReads = 100

// A Relay stands between guest memory and the host's code, which is never shown that memory:
// a slice that it kept would later hold another guest's data, or be unmapped. A Relay
// serves one guest, and one call at a time. The zero value is ready to use.
type Relay struct {
	// InPlace is for readers and writers that are known to keep nothing.
	InPlace bool
	buf     []byte
}

// Fill reads until dst is full or r fails.
func (relay *Relay) Fill(dst []byte, r io.Reader) (total int, err error) {
	for empty := 0; total < len(dst) && err == nil; {
		var n int
		n, err = relay.read(dst[total:], r)
		total += n
		empty++
		if n > 0 {
			empty = 0
		}
		if empty == maxEmptyReads {
			return total, io.ErrNoProgress
		}
	}
	return total, err
}

// Read is like Fill, but stops when r gives less than it was asked for.
func (relay *Relay) Read(dst []byte, r io.Reader) (total int, err error) {
	for {
		n, err := relay.read(dst[total:], r)
		total += n
		if err != nil || total == len(dst) || n < relaySize || relay.InPlace {
			return total, err
		}
	}
}

// Write writes src, until w fails or takes less than it was given.
func (relay *Relay) Write(src []byte, w io.Writer) (total int, err error) {
	if relay.InPlace {
		return w.Write(src)
	}
	for {
		buf := relay.buffer(int64(len(src) - total))
		copy(buf, src[total:])
		n, err := w.Write(buf)
		n, err = CheckCount(buf, n, err)
		total += n
		if err != nil || total == len(src) || n < len(buf) {
			return total, err
		}
	}
}

// ReadOnce fills the start of bufs with what one Read gives, and returns 0 at the end of
// input. If a failure comes with some bytes, it is left to the next Read to repeat it.
func (relay *Relay) ReadOnce(bufs [][]byte, r io.Reader) (int, error) {
	buf := relay.buffer(int64(Len(bufs)))
	for range maxEmptyReads {
		n, err := r.Read(buf)
		n, err = CheckCount(buf, n, err)
		switch {
		case n > 0:
			return Scatter(bufs, buf[:n]), nil
		case err == io.EOF:
			return 0, nil
		case err != nil:
			return 0, err
		}
	}
	return 0, io.ErrNoProgress
}

func (relay *Relay) read(dst []byte, r io.Reader) (int, error) {
	if relay.InPlace {
		return r.Read(dst)
	}
	buf := relay.buffer(int64(len(dst)))
	n, err := r.Read(buf)
	n, err = CheckCount(buf, n, err)
	return copy(dst, buf[:n]), err
}

// Skip reads and drops count bytes, or as many as there are. Unlike io.Discard, it
// uses no buffer that other guests share.
func (relay *Relay) Skip(count int64, r io.Reader) (total int64, err error) {
	for total < count && err == nil {
		var n int
		n, err = relay.Fill(relay.buffer(count-total), r)
		total += int64(n)
	}
	if err == io.EOF {
		return total, nil
	}
	return total, err
}

func (relay *Relay) buffer(wanted int64) []byte {
	size := int(min(wanted, relaySize))
	if len(relay.buf) < size {
		relay.buf = make([]byte, size)
	}
	return relay.buf[:size]
}
