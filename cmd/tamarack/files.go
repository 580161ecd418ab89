package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/atomicfile"
	"github.com/tamarack/tamarack/internal/mapfile"
	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
	"github.com/tamarack/tamarack/ir"
)

// standardStream is the name of standard input or output in place of a file's.
const standardStream = "-"

// An input is a file that was named on the command line.
type input struct {
	path string
	data []byte
}

// viewInput calls use with a file whose data it may not keep.
func viewInput(path string, use func(input) error) error {
	with := func(data []byte) error {
		in := input{path, data}
		if len(data) == 0 {
			return in.blame(errors.New("the file is empty"))
		}
		return use(in)
	}
	if path != standardStream {
		return mapfile.View(path, with)
	}
	path = "<stdin>"
	data, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	return with(data)
}

func readInput(path string) (kept input, err error) {
	err = viewInput(path, func(in input) error {
		kept = input{in.path, bytes.Clone(in.data)}
		return nil
	})
	return kept, err
}

// readSource reads a module in the binary or the text format.
func readSource(path string) (input, error) {
	in, err := readInput(path)
	if err == nil && tamarack.IsCompiled(in.data) {
		err = in.blame(errors.New("this is a compiled file, not WebAssembly"))
	}
	return in, err
}

// isText tells the formats apart as [tamarack.Engine.Compile] does.
func (in input) isText() bool { return len(in.data) > 0 && in.data[0] != 0 }

// assemble returns a module in the binary format, and decoded but not validated.
func (in input) assemble() (encoded []byte, module *wasm.Module, err error) {
	if in.isIR() {
		return nil, nil, in.blame(errors.New("this is IR, not WebAssembly; 'tamarack build' makes a module of it"))
	}
	if encoded = in.data; in.isText() {
		if module, err = text.Parse(in.data); err != nil {
			return nil, nil, in.blame(err)
		}
		encoded = binary.Encode(module)
	}
	module, err = binary.Decode(encoded)
	return encoded, module, in.blame(err)
}

// A fileError is an error about the content of a file.
type fileError struct {
	place string // with the punctuation that joins it to the message
	err   error
}

func (e *fileError) Error() string { return e.place + e.err.Error() }
func (e *fileError) Unwrap() error { return e.err }

// blame puts the file's name before err, which may start with a line and column.
func (in input) blame(err error) error {
	if err == nil {
		return nil
	}
	_, located := errors.AsType[*text.Error](err)
	if fault, ok := errors.AsType[*tamarack.ValidationError](err); ok {
		located = fault.Line > 0
	}
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		located = fault.Line > 0
	}
	if located {
		return &fileError{in.path + ":", err}
	}
	return &fileError{in.path + ": ", err}
}

// writeOutput gives what write produces to standard output, if path is empty or
// names it, or else to a file, which changes only if all goes well.
func writeOutput(path string, from input, write func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 64<<10)
		err := write(buffer)
		return cmp.Or(err, buffer.Flush())
	}
	target, _ := os.Stat(path)
	source, _ := os.Stat(from.path)
	stdout, _ := os.Stdout.Stat()
	switch {
	case path == "" || path == standardStream || os.SameFile(target, stdout):
		return buffered(os.Stdout)
	case os.SameFile(target, source) && target.Mode().IsRegular():
		return fmt.Errorf("the output %s would replace the input", path)
	}
	return atomicfile.Write(path, buffered)
}
