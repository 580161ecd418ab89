// Package precompiled is the format of compiled files and of cache entries.
//
// A file is the magic, a run of sections, and a CRC-32 of all before it. A
// section is a 64-bit length and that many bytes, which are padded to start at a
// multiple of 64. Numbers are little-endian. The first section names the build
// that wrote the file. That much never changes, so any build can refuse
// another's file clearly; the rest may change with each.
//
// The checksum finds accidents, not attacks: whoever can write a file chooses
// the machine code that runs.
package precompiled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// A File is a compiled module.
type File struct {
	Target string         // the settings and processor features that Code depends on
	Source []byte         // the module's binary
	Usage  validate.Usage // so that loading need not read the function bodies
	Code   []byte         // with its side tables
}

// The reasons for which Decode refuses data.
var (
	ErrDamaged      = errors.New("damaged compiled file")
	ErrIncompatible = errors.New("incompatible compiled file")
)

const (
	magic     = "\x00tamarack\r\n\x1a"
	alignment = 64
)

// Is reports whether data starts as a compiled file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Pieces is an encoded file. Its large parts are not copied.
type Pieces [][]byte

// Encode returns f as this build writes it.
func (f *File) Encode() Pieces { return f.encode(Build()) }

func (f *File) encode(build string) Pieces {
	pieces := Pieces{[]byte(magic)}
	for _, section := range slices.Concat([][]byte{[]byte(build), []byte(f.Target), f.Source, f.Code}, encodeUsage(&f.Usage)) {
		header := make([]byte, headerSize(int(pieces.Size())))
		binary.LittleEndian.PutUint64(header, uint64(len(section)))
		pieces = append(pieces, header, section)
	}
	var sum uint32
	for _, piece := range pieces {
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}
	return append(pieces, binary.LittleEndian.AppendUint32(nil, sum))
}

// headerSize returns the size of a length and its padding at the given offset.
func headerSize(offset int) int { return 8 + -(offset+8)&(alignment-1) }

// Size returns the length of the file.
func (p Pieces) Size() (size int64) {
	for _, piece := range p {
		size += int64(len(piece))
	}
	return size
}

// WriteTo writes the file.
func (p Pieces) WriteTo(w io.Writer) (written int64, err error) {
	for _, piece := range p {
		n, err := w.Write(piece)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// Decode reads a file that this build wrote for one of the given targets. The File
// shares its bytes with data.
func Decode(data []byte, targets ...string) (*File, error) {
	sections, err := split(data)
	if err != nil {
		return nil, err
	}
	if build := string(sections[0]); build != Build() {
		return nil, fmt.Errorf("%w: another build of Tamarack made it (%.200q; this is %q), so compile the module again",
			ErrIncompatible, build, Build())
	}
	if len(sections) < 4 {
		return nil, fmt.Errorf("%w: sections are missing", ErrDamaged)
	}
	f := &File{Target: string(sections[1]), Source: sections[2], Code: sections[3]}
	if !slices.Contains(targets, f.Target) {
		return nil, fmt.Errorf("%w: it is for %.200q, and this engine needs %q; compile the module again with the settings that it is to run with",
			ErrIncompatible, f.Target, targets[0])
	}
	if !decodeUsage(&f.Usage, sections[4:]) {
		return nil, fmt.Errorf("%w: malformed function summaries", ErrDamaged)
	}
	return f, nil
}

// split checks data and returns its sections, of which there is at least one.
func split(data []byte) (sections [][]byte, err error) {
	if !Is(data) {
		return nil, errors.New("not a compiled file")
	}
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, fmt.Errorf("%w: it is cut short or its checksum is wrong", ErrDamaged)
	}
	for offset := len(magic); offset < end || len(sections) == 0; {
		start := offset + headerSize(offset)
		if start > end || binary.LittleEndian.Uint64(data[offset:]) > uint64(end-start) {
			return nil, fmt.Errorf("%w: the section at offset %#x runs past the end", ErrDamaged, offset)
		}
		offset = start + int(binary.LittleEndian.Uint64(data[offset:]))
		sections = append(sections, data[start:offset:offset])
	}
	return sections, nil
}
