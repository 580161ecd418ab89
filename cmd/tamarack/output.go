package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/tamarack/tamarack/internal/base/atomicfile"
)

// nameOutput returns output, or by default path's base name with another extension.
func nameOutput(output, path, extension string) (string, error) {
	switch {
	case output != "":
		return output, nil
	case path == standardStream:
		return "", errors.New("standard input gives the output no name; name a file with -o")
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + extension, nil
}

// isStandardOutput reports whether path is empty or names standard output.
func isStandardOutput(path string) bool {
	if path == "" || path == standardStream {
		return true
	}
	target, _ := os.Stat(path)
	stdout, _ := os.Stdout.Stat()
	if !os.SameFile(target, stdout) {
		return false
	}
	// On Windows pipes and devices have no identity, so NUL looks the same as any of them.
	return runtime.GOOS != "windows" || target.Mode().IsRegular()
}

// checkOutput refuses to write to a folder, or over the input.
func checkOutput(path string, from input) error {
	target, err := os.Stat(path)
	source, _ := os.Stat(from.path)
	switch {
	case err != nil || isStandardOutput(path):
	case target.IsDir():
		return fmt.Errorf("the output %s is a folder; name a file", path)
	case os.SameFile(target, source) && target.Mode().IsRegular():
		return fmt.Errorf("the output %s would replace the input", path)
	}
	return nil
}

// checkBinaryOutput refuses to send binary data to a terminal.
func checkBinaryOutput(path string) error {
	if isStandardOutput(path) && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("binary output would garble this terminal; write it to a file")
	}
	return nil
}

// writeOutput gives what write produces to standard output, or else to a file,
// which changes only if all goes well.
func writeOutput(path string, from input, write func(io.Writer) error) error {
	if err := checkOutput(path, from); err != nil {
		return err
	}
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 64<<10)
		err := write(buffer)
		flushErr := buffer.Flush()
		return cmp.Or(err, flushErr)
	}
	if isStandardOutput(path) {
		return buffered(os.Stdout)
	}
	return atomicfile.Write(path, buffered)
}

// writeBinary is writeOutput for data that is not text.
func writeBinary(path string, from input, data []byte) error {
	if err := checkBinaryOutput(path); err != nil {
		return err
	}
	return writeOutput(path, from, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
