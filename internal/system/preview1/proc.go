package preview1

import (
	"cmp"
	cryptorand "crypto/rand"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// An Exit is a guest's wish to end with a status.
type Exit uint32

func (e Exit) Error() string { return "exit status " + strconv.FormatUint(uint64(e), 10) }

func (c call) procExit(status uint32) error { return Exit(status) }
func (c call) procRaise(uint32) error       { return abi.ENOSYS }

func (c call) schedYield() error {
	runtime.Gosched()
	return nil
}

func (c call) argsGet(pointers, text address) error      { return c.putStrings(c.args, pointers, text) }
func (c call) argsSizesGet(count, size address) error    { return c.putSizes(c.args, count, size) }
func (c call) environGet(pointers, text address) error   { return c.putStrings(c.env, pointers, text) }
func (c call) environSizesGet(count, size address) error { return c.putSizes(c.env, count, size) }

// textSize returns the size of list as C strings.
func textSize(list []string) uint32 {
	size := len(list)
	for _, s := range list {
		size += len(s)
	}
	return uint32(size)
}

func (c call) putSizes(list []string, countAt, sizeAt address) error {
	count, countErr := c.mem.bytes(countAt, 4)
	size, sizeErr := c.mem.bytes(sizeAt, 4)
	if err := cmp.Or(countErr, sizeErr); err != nil {
		return err
	}
	le.PutUint32(count, uint32(len(list)))
	le.PutUint32(size, textSize(list))
	return nil
}

func (c call) putStrings(list []string, pointersAt, textAt address) error {
	pointers, pointersErr := c.mem.array(pointersAt, uint32(len(list)), 4)
	text, textErr := c.mem.bytes(textAt, textSize(list))
	if err := cmp.Or(pointersErr, textErr); err != nil {
		return err
	}
	used := 0
	for i, s := range list {
		le.PutUint32(pointers[4*i:], uint32(textAt)+uint32(used))
		used += copy(text[used:], s)
		text[used] = 0
		used++
	}
	return nil
}

// randomChunk is how much randomness is made between looks at the interrupt.
const randomChunk = 64 << 10

// systemRandom is the standard source, even if the program replaces that later.
var systemRandom = cryptorand.Reader

// keepsNothing reports whether a source of random bytes may be shown guest memory.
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
	c.randomRelay.InPlace = keepsNothing(c.random)
	for chunk := range slices.Chunk(buf, randomChunk) {
		if c.signal.Interrupted(c.stop) {
			return abi.ECANCELED
		}
		if n, _ := c.randomRelay.Fill(chunk, c.random); n < len(chunk) {
			return abi.EIO
		}
	}
	return nil
}
