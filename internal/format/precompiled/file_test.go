package precompiled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

var sample = File{
	Target: "some target",
	Source: []byte("source"),
	Code:   []byte("machine code"),
	Tables: []byte("tables"),
	Usage: validate.Usage{
		Summaries:     []validate.Summary{validate.Calls, validate.HasLoop},
		TableAccessed: []bool{false, true},
		RefFuncs:      []uint32{1, 1 << 20},
		RuntimeTypes:  []uint32{7},
		CallSites:     []uint8{255, 0},
	},
}

func onHeap(size int) ([]byte, error) { return make([]byte, size), nil }

func decode(data []byte, target string) (*File, error) {
	return Read(bytes.NewReader(data), int64(len(data)), onHeap, target)
}

func TestRoundTrip(t *testing.T) {
	pieces := sample.Encode()
	var data bytes.Buffer
	if n, err := pieces.WriteTo(&data); err != nil || n != pieces.Size() {
		t.Fatalf("wrote %d of %d bytes: %v", n, pieces.Size(), err)
	}
	got, err := decode(data.Bytes(), sample.Target)
	if err != nil {
		t.Fatal(err)
	}
	// %v, unlike DeepEqual, takes an empty slice for a nil one.
	if fmt.Sprint(*got) != fmt.Sprint(sample) {
		t.Errorf("got %+v, want %+v", *got, sample)
	}
	if offset := bytes.Index(data.Bytes(), sample.Code); offset%alignment != 0 {
		t.Errorf("the code is at offset %d", offset)
	}
}

func TestEveryFlipAndCutIsRefused(t *testing.T) {
	data := slices.Concat(sample.Encode()...)
	for i := len(magic); i < len(data); i++ {
		if _, err := decode(data[:i], sample.Target); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
		data[i] ^= 1
		if _, err := decode(data, sample.Target); !errors.Is(err, ErrDamaged) {
			t.Errorf("flipped at %d: %v", i, err)
		}
		data[i] ^= 1
	}
}

func TestAnotherBuildOrTargetIsRefusedByName(t *testing.T) {
	for name, pieces := range map[string]Pieces{
		"v0.0.1":    sample.encode("v0.0.1"),
		"elsewhere": (&File{Target: "elsewhere"}).Encode(),
	} {
		_, err := decode(slices.Concat(pieces...), sample.Target)
		if !errors.Is(err, ErrIncompatible) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Behind a right checksum, the sections may still be anything.
func TestReadStaysWithinItsInput(t *testing.T) {
	valid := slices.Concat(sample.Encode()...)
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(valid[:rapid.IntRange(len(magic)+1, len(valid)-crc32.Size).Draw(t, "length")])
		data[rapid.IntRange(len(magic), len(data)-1).Draw(t, "offset")] = rapid.Byte().Draw(t, "byte")
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
		if _, err := decode(data, sample.Target); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrIncompatible) {
			t.Fatalf("an error of no known kind: %v", err)
		}
	})
}

func TestJoinedSumsAreTheSumOfTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SliceOf(rapid.Byte()).Draw(t, "first")
		second := bytes.Repeat([]byte{1, 2, 3}, rapid.IntRange(0, chunkSize).Draw(t, "repeats"))
		got := joinSums(crc32.ChecksumIEEE(first), crc32.ChecksumIEEE(second), len(second))
		if want := crc32.ChecksumIEEE(slices.Concat(first, second)); got != want {
			t.Fatalf("got %#x, want %#x", got, want)
		}
	})
}

// A changingFile has one content for so many reads, and then another.
type changingFile struct {
	before, after []byte
	readsLeft     atomic.Int64
}

func (f *changingFile) ReadAt(into []byte, offset int64) (int, error) {
	content := f.before
	if f.readsLeft.Add(-1) < 0 {
		content = f.after
	}
	return bytes.NewReader(content).ReadAt(into, offset)
}

func TestAFileThatChangesIsReadRightOrRefused(t *testing.T) {
	large := sample
	large.Code = bytes.Repeat([]byte("code"), chunkSize)
	data := slices.Concat(large.Encode()...)
	scribbled := bytes.ReplaceAll(data, []byte("de"), []byte("ed"))
	for _, after := range [][]byte{scribbled, data[:len(data)/2], nil} {
		accepted := 0
		for reads := range int64(40) {
			file := &changingFile{before: data, after: after}
			file.readsLeft.Store(reads)
			got, err := Read(file, int64(len(data)), onHeap, large.Target)
			if err != nil {
				continue
			}
			accepted++
			if !bytes.Equal(got.Code, large.Code) {
				t.Errorf("a change after %d reads reached the code", reads)
			}
		}
		if accepted == 0 || accepted == 40 {
			t.Errorf("%d of 40 were accepted", accepted)
		}
	}
}
