package atomics

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

func TestEveryCellIsLittleEndianAndAlone(t *testing.T) {
	for size := 1; size <= 8; size *= 2 {
		for at := 0; at < 16; at += size {
			memory := raw.Bytes(make([]uint64, 2))
			copy(memory, "abcdefghijklmnop")
			want := bytes.Clone(memory)
			before := binary.LittleEndian.Uint64(append(bytes.Clone(want[at:at+size]), make([]byte, 8)...))
			copy(want[at:at+size], []byte{1, 2, 3, 4, 5, 6, 7, 8})
			cell := memory[at : at+size]
			loaded, old := Load(cell), Update(cell, func(uint64) uint64 { return 0x0807060504030201 })
			if loaded != before || old != before || !bytes.Equal(memory, want) {
				t.Errorf("%d bytes at %d: read %#x and %#x, not %#x, and left %q", size, at, loaded, old, before, memory)
			}
		}
	}
}
