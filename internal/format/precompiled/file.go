package precompiled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// A File is a compiled module.
type File struct {
	Target  string         // the settings and processor features that Code depends on
	Source  []byte         // the module's binary
	Refused wasm.Features  // those that validation has shown Source not to use
	Usage   validate.Usage // so that loading need not read the function bodies
	Code    []byte         // for the processor
	Tables  []byte         // that describe Code
}

// The reasons for which Read refuses data.
var (
	ErrDamaged      = errors.New("damaged compiled file")
	ErrIncompatible = errors.New("incompatible compiled file")
)

const (
	magic        = "\x00tamarack\r\n\x1a"
	alignment    = 64
	lengthSize   = 8
	featuresSize = 4
)

// The sections, in order. Those of the Usage come last.
const (
	buildSection = iota
	targetSection
	sourceSection
	codeSection
	tablesSection
	refusedSection
	firstUsageSection
)

// Is reports whether data starts as a compiled file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Pieces is an encoded file, as slices to be written one after another. It shares the large ones
// with the File.
type Pieces [][]byte

// Encode returns f as this build writes it.
func (f *File) Encode() Pieces { return f.encode(Build()) }

func (f *File) encode(build string) Pieces {
	sections := [][]byte{
		buildSection:   []byte(build),
		targetSection:  []byte(f.Target),
		sourceSection:  f.Source,
		codeSection:    f.Code,
		tablesSection:  f.Tables,
		refusedSection: binary.LittleEndian.AppendUint32(nil, uint32(f.Refused)),
	}
	sections = append(sections, encodeUsage(&f.Usage)...)

	pieces := Pieces{[]byte(magic)}
	for _, section := range sections {
		header := make([]byte, headerSize(pieces.Size()))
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
func headerSize(offset int64) int64 {
	padding := -(offset + lengthSize) & (alignment - 1)
	return lengthSize + padding
}

// Size returns the length of the file.
func (p Pieces) Size() (size int64) {
	for _, piece := range p {
		size += int64(len(piece))
	}
	return size
}

// WriteTo writes the file. The code may lie in pages that are read-only or will be unmapped, which
// a writer could change or keep by mistake. So any writer but an *os.File is given copies.
func (p Pieces) WriteTo(w io.Writer) (written int64, err error) {
	_, isFile := w.(*os.File)
	var copied []byte
	for _, piece := range p {
		for part := range slices.Chunk(piece, chunkSize) {
			if !isFile {
				copied = append(copied[:0], part...)
				part = copied
			}
			n, err := w.Write(part)
			written += int64(n)
			if err != nil {
				return written, err
			}
		}
	}
	return written, nil
}
