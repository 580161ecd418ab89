package precompiled

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/mapfile"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// Read reads a file of the given size, which this build must have written for one of the targets.
// If there is any Code, it is put in the memory that allocateCode returns.
//
// Another process may be changing the file. So everything in the File is a copy, and the checksum is
// computed from those copies in their final place: what is checked is what will be used.
func Read(from io.ReaderAt, size int64, allocateCode func(size int) ([]byte, error), targets ...string) (*File, error) {
	r := reader{from: from, end: size - crc32.Size}
	sections, err := r.sections(allocateCode)
	if err != nil {
		return nil, err
	}
	if build := string(sections[buildSection]); build != Build() {
		return nil, fmt.Errorf("%w: another build of Tamarack made it (%.200q; this is %q), so compile the module again",
			ErrIncompatible, build, Build())
	}
	if len(sections) < firstUsageSection || len(sections[refusedSection]) != featuresSize {
		return nil, fmt.Errorf("%w: sections are missing", ErrDamaged)
	}
	f := &File{
		Target:  string(sections[targetSection]),
		Source:  sections[sourceSection],
		Code:    sections[codeSection],
		Tables:  sections[tablesSection],
		Refused: wasm.Features(binary.LittleEndian.Uint32(sections[refusedSection])),
	}
	if !slices.Contains(targets, f.Target) {
		const remedy = "compile the module again with the settings that it is to run with"
		return nil, fmt.Errorf("%w: it is for %.200q, and this engine needs %q; %s",
			ErrIncompatible, f.Target, targets[0], remedy)
	}
	ok := decodeUsage(&f.Usage, sections[firstUsageSection:])
	if !ok {
		return nil, fmt.Errorf("%w: malformed function summaries", ErrDamaged)
	}
	return f, nil
}

const (
	// maxSections keeps a long run of zeros from being read as that many empty sections.
	maxSections = 64
	// chunkSize is the most that is read and summed at a time, by one processor.
	chunkSize = 1 << 20
)

var errChecksum = fmt.Errorf("%w: it is cut short or its checksum is wrong", ErrDamaged)

type reader struct {
	from io.ReaderAt
	end  int64 // where the checksum is
}

// A place is where a section lies in a file.
type place struct {
	header []byte // its length and padding
	start  int64
	size   int
}

// A chunk is a run of the file's bytes that one goroutine reads and sums.
type chunk struct {
	bytes  []byte // where they go
	offset int64  // where they are in the file
	filled bool   // they have been read already, and only need summing
	sum    uint32
	err    error
}

// sections returns copies of the sections, of which there is at least one, and verifies the checksum.
func (r reader) sections(allocateCode func(size int) ([]byte, error)) ([][]byte, error) {
	head := make([]byte, len(magic))
	err := r.read(head, 0)
	if err != nil || !Is(head) {
		return nil, errors.New("not a compiled file")
	}
	places, err := r.locate()
	if err != nil {
		return nil, err
	}
	sections := make([][]byte, len(places))
	chunks := []chunk{{bytes: head, filled: true}}
	for i, p := range places {
		if i == codeSection && p.size > 0 {
			sections[i], err = allocateCode(p.size)
		} else {
			sections[i] = make([]byte, p.size)
		}
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk{bytes: p.header, filled: true})
		offset := p.start
		for part := range slices.Chunk(sections[i], chunkSize) {
			chunks = append(chunks, chunk{bytes: part, offset: offset})
			offset += chunkSize
		}
	}
	return sections, r.fill(chunks)
}

// locate reads the sections' headers, and checks that the sections cover the whole file.
func (r reader) locate() ([]place, error) {
	var places []place
	for offset := int64(len(magic)); offset != r.end || len(places) == 0; {
		header := make([]byte, headerSize(offset))
		start := offset + int64(len(header))
		if start > r.end || len(places) == maxSections {
			return nil, errChecksum
		}
		if err := r.read(header, offset); err != nil {
			return nil, err
		}
		size := binary.LittleEndian.Uint64(header)
		if size > uint64(min(r.end-start, math.MaxInt32)) {
			return nil, errChecksum
		}
		places = append(places, place{header: header, start: start, size: int(size)})
		offset = start + int64(size)
	}
	return places, nil
}

// fill reads the chunks in parallel, and verifies the checksum. They must cover, in order, all that
// precedes it.
func (r reader) fill(chunks []chunk) error {
	fillOne := func(i int) {
		c := &chunks[i]
		if !c.filled {
			c.err = r.read(c.bytes, c.offset)
		}
		c.sum = crc32.ChecksumIEEE(c.bytes)
	}
	mapfile.InParallel(len(chunks), int(r.end/chunkSize), fillOne)

	var stored [crc32.Size]byte
	err := r.read(stored[:], r.end)
	var sum uint32
	for _, c := range chunks {
		err = cmp.Or(err, c.err)
		sum = joinSums(sum, c.sum, len(c.bytes))
	}
	if err == nil && sum != binary.LittleEndian.Uint32(stored[:]) {
		return errChecksum
	}
	return err
}

func (r reader) read(into []byte, offset int64) error {
	if n, err := r.from.ReadAt(into, offset); n < len(into) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
