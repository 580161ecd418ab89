package cache

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/base/mapfile"
)

// A Key names an entry. Nobody can find two inputs with the same key, so one
// guest cannot plant code for another.
type Key [sha256.Size]byte

// chunkSize is the unit in which content is copied and hashed in parallel. That work is a
// large part of the time that a cache hit takes.
const chunkSize = 1 << 20

// Snapshot returns a copy of content, and a key for that copy and the circumstances, which
// are all else that an entry depends on. The key matches the copy even if content is a
// mapped file that is being changed.
func Snapshot(circumstances string, content []byte) ([]byte, Key) {
	snapshot := make([]byte, len(content))
	count := (len(content) + chunkSize - 1) / chunkSize
	sums := make([]byte, count*sha256.Size)
	mapfile.InParallel(count, count, func(i int) {
		chunk := snapshot[i*chunkSize : min((i+1)*chunkSize, len(content))]
		copy(chunk, content[i*chunkSize:])
		*(*Key)(sums[i*sha256.Size:]) = sha256.Sum256(chunk)
	})
	root := binary.AppendUvarint(nil, uint64(len(circumstances)))
	root = append(root, circumstances...)
	return snapshot, sha256.Sum256(append(root, sums...))
}
