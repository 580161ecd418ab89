package precompiled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tamarack/tamarack/internal/wasm/validate"
)

var sample = File{
	Target: "some target",
	Source: []byte("source"),
	Code:   []byte("machine code"),
	Usage: validate.Usage{
		Summaries:     []validate.Summary{validate.Calls, validate.HasLoop},
		TableAccessed: []bool{false, true},
		RefFuncs:      []uint32{1, 1 << 20},
		RuntimeTypes:  []uint32{7},
		CallSites:     []uint8{255, 0},
	},
}

func TestRoundTrip(t *testing.T) {
	pieces := sample.Encode()
	var data bytes.Buffer
	if n, err := pieces.WriteTo(&data); err != nil || n != pieces.Size() {
		t.Fatalf("wrote %d of %d bytes: %v", n, pieces.Size(), err)
	}
	got, err := Decode(data.Bytes(), sample.Target)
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
		if _, err := Decode(data[:i], sample.Target); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
		data[i] ^= 1
		if _, err := Decode(data, sample.Target); !errors.Is(err, ErrDamaged) {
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
		_, err := Decode(slices.Concat(pieces...), sample.Target)
		if !errors.Is(err, ErrIncompatible) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Behind a right checksum, the sections may still be anything.
func TestDecodeStaysWithinItsInput(t *testing.T) {
	valid := slices.Concat(sample.Encode()...)
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(valid[:rapid.IntRange(len(magic)+1, len(valid)-crc32.Size).Draw(t, "length")])
		data[rapid.IntRange(len(magic), len(data)-1).Draw(t, "offset")] = rapid.Byte().Draw(t, "byte")
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
		if _, err := Decode(data, sample.Target); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrIncompatible) {
			t.Fatalf("an error of no known kind: %v", err)
		}
	})
}
