package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"
)

// A Key names an entry. Nobody can find two inputs with the same key, so one
// guest cannot plant code for another.
type Key [sha256.Size]byte

// chunkSize is the unit of parallel hashing, which is much of a warm start.
const chunkSize = 1 << 20

// NewKey returns the key for content under the given circumstances.
func NewKey(circumstances string, content []byte) Key {
	sums := make([]byte, (len(content)+chunkSize-1)/chunkSize*sha256.Size)
	var chunks sync.WaitGroup
	for rest := sums; len(rest) > 0; rest = rest[sha256.Size:] {
		chunk, sum := content[:min(len(content), chunkSize)], (*[sha256.Size]byte)(rest)
		content = content[len(chunk):]
		hash := func() { *sum = sha256.Sum256(chunk) }
		if len(content) > 0 {
			chunks.Go(hash)
		} else {
			hash()
		}
	}
	chunks.Wait()
	root := binary.AppendUvarint(nil, uint64(len(circumstances)))
	root = append(root, circumstances...)
	return sha256.Sum256(append(root, sums...))
}
