package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode"
	"unicode/utf8"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/base/mapfile"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// standardStream is the name of standard input or output in place of a file's.
const standardStream = "-"

// An input is a file that was named on the command line.
type input struct {
	path string
	data []byte
	// binary is settled once, since a file may change while it is viewed.
	binary bool
}

// viewInput calls use with a file. Text is copied. A binary is mapped, so its data changes
// if the file does, and use may only pass it to a function that starts by copying it, as
// Compile and Load do.
func viewInput(path string, use func(input) error) error {
	with := func(data []byte) error {
		in := input{path: path, data: data, binary: !wat.Is(data)}
		if !in.binary {
			in.data = bytes.Clone(data)
		}
		if err := checkStart(in.data); err != nil {
			return in.blame(err)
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

// checkStart refuses data that can be in none of the formats, such as an archive, an
// executable or UTF-16, of which a parser would only report the first character.
func checkStart(data []byte) error {
	if len(data) == 0 {
		return errors.New("the file is empty")
	}
	first, _ := utf8.DecodeRune(data)
	isControl := unicode.IsControl(first) && !unicode.IsSpace(first)
	mayBeBinary := first == 0
	if first == utf8.RuneError || isControl && !mayBeBinary {
		return fmt.Errorf("this is neither a WebAssembly binary nor text in UTF-8: it starts with %q", data[:min(len(data), 4)])
	}
	return nil
}

// readInput returns a copy of a file.
func readInput(path string) (kept input, err error) {
	err = viewInput(path, func(in input) error {
		kept = in
		if in.binary {
			kept.data = bytes.Clone(in.data)
		}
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

func (in input) isText() bool { return !in.binary && wat.Is(in.data) }

// assemble returns a module in the binary format, and decoded but not validated.
func (in input) assemble() (encoded []byte, module *wasm.Module, err error) {
	if in.isIR() {
		return nil, nil, in.blame(errors.New("this is IR, not WebAssembly; 'tamarack build' makes a module of it"))
	}
	encoded = in.data
	if in.isText() {
		parsed, err := wat.ParseWithin(in.data, compileMemory)
		if err != nil {
			return nil, nil, in.blame(err)
		}
		encoded = binary.Encode(parsed)
	}
	module, err = binary.DecodeWithin(encoded, compileMemory)
	return encoded, module, in.blame(err)
}

// readValid is readSource for a module that must be valid.
func readValid(ctx context.Context, path string) (input, error) {
	in, err := readSource(path)
	if err != nil {
		return in, err
	}
	if in.isIR() {
		_, err := in.parseIR()
		return in, err
	}
	engine, err := newEngine(tamarack.Config{})
	if err != nil {
		return in, err
	}
	return in, in.blame(engine.Validate(ctx, in.data))
}

// validated returns a module that readValid has read.
func (in input) validated(ctx context.Context) (*validate.Module, error) {
	_, module, err := in.assemble()
	if err != nil {
		return nil, err
	}
	return validate.Within(ctx, module, compileMemory, wasm.AllFeatures)
}
