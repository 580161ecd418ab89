package preview1

import (
	cryptorand "crypto/rand"
	"io"
	"math/rand/v2"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// randomChunk is how many bytes are made between checks for an interrupt.
const randomChunk = 64 << 10

// systemRandom is the standard source, even if the program replaces that later.
var systemRandom = cryptorand.Reader

// keepsNothing reports whether a source of random bytes is known not to retain the
// buffer of a Read, and so may read straight into guest memory.
func keepsNothing(random io.Reader) bool {
	_, seeded := random.(*rand.ChaCha8)
	return seeded || random == systemRandom
}

func (c call) randomGet(at address, size uint32) error {
	buf, err := c.mem.bytes(at, size)
	if err != nil {
		return err
	}
	c.randomMu.Lock()
	defer c.randomMu.Unlock()
	for {
		chunk := buf[:min(len(buf), randomChunk)]
		if n, _ := c.randomRelay.Fill(chunk, c.random); n < len(chunk) {
			return abi.EIO
		}
		buf = buf[len(chunk):]
		if len(buf) == 0 {
			return nil
		}
		if c.signal.Interrupted(c.stop) {
			return abi.ECANCELED
		}
	}
}
