package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/ir"
)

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
	_, located := errors.AsType[*wat.Error](err)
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

// blameAt is like blame. If the input is text, it adds the line and column of the innermost frame.
func (in input) blameAt(stack tamarack.Stack, err error) error {
	if len(stack) > 0 && in.isText() {
		if line, column, ok := wat.Locate(in.data, stack[0].Offset); ok {
			return &fileError{fmt.Sprintf("%s:%d:%d: ", in.path, line, column), err}
		}
	}
	return in.blame(err)
}

// report prints an error. One about a file starts with its place, where editors look for it.
func report(err error) {
	if _, ok := err.(*fileError); ok {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "tamarack:", err)
	}
}
