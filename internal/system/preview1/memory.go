package preview1

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

var le = binary.LittleEndian

// An address is an offset in a guest's memory.
type address uint32

type memory []byte

// bytes returns size bytes of memory, or EFAULT.
func (m memory) bytes(at address, size uint32) ([]byte, error) { return m.array(at, size, 1) }

// array returns the bytes of count records, or EFAULT.
func (m memory) array(at address, count, size uint32) ([]byte, error) {
	end := uint64(at) + uint64(count)*uint64(size)
	if end > uint64(len(m)) {
		return nil, abi.EFAULT
	}
	return m[at:end:end], nil
}

// path returns a copy of a path, which the guest cannot change after a check.
func (m memory) path(at address, size uint32) (string, error) {
	path, err := m.bytes(at, size)
	if len(path) > vfs.MaxPath {
		return "", abi.ENAMETOOLONG
	}
	return string(path), err
}

const (
	iovecSize = 8
	maxIovecs = 1024 // IOV_MAX
	// maxTransfer keeps the total of one call within an int and an ssize_t.
	maxTransfer = math.MaxInt32
)

// A vector is a list of buffers in guest memory.
type vector struct{ bufs [][]byte }

var vectors = sync.Pool{New: func() any { return new(vector) }}

// fill gives an empty vector the nonempty buffers of an iovec array. It must be emptied
// again even after an error.
func (v *vector) fill(m memory, at address, count uint32) error {
	if count > maxIovecs {
		return abi.EINVAL
	}
	records, err := m.array(at, count, iovecSize)
	if err != nil {
		return err
	}
	room := maxTransfer
	for ; len(records) > 0; records = records[iovecSize:] {
		buf, err := m.bytes(address(le.Uint32(records)), le.Uint32(records[4:]))
		if err != nil {
			return err
		}
		buf = buf[:min(len(buf), room)]
		if len(buf) > 0 {
			v.bufs = append(v.bufs, buf)
			room -= len(buf)
		}
	}
	return nil
}

// empty forgets the buffers, whose memory may be unmapped later.
func (v *vector) empty() {
	for len(v.bufs) > 0 { // quicker than clear, for so few
		last := len(v.bufs) - 1
		v.bufs[last] = nil
		v.bufs = v.bufs[:last]
	}
}

// release returns a vector to the pool.
func (v *vector) release() {
	v.empty()
	vectors.Put(v)
}
