package tamarack

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/wasm"
)

// A ValidationError reports a module that cannot be compiled.
type ValidationError struct {
	Malformed    bool   // it is not in the format at all, rather than ill typed
	Message      string // what is wrong, without the place
	Func         int    // the index of the function that holds the fault, or -1
	Offset       uint32 // in the binary format; zero if the text could not be parsed
	Line, Column int    // counted from one, if the source is text
	// Feature, unless it is zero, is one that the module uses and [Config.Features] leaves out.
	Feature wasm.Features

	description string
}

func (e *ValidationError) Error() string { return e.description }

// validationError converts a fault found in source. It returns other errors, and nil, as they are.
func validationError(err error, source []byte) error {
	e := describeFault(err)
	if e == nil {
		return err
	}
	e.description = err.Error()
	if e.Line != 0 || !wat.Is(source) {
		return e
	}
	// The fault was found in the binary that the text became.
	if line, column, ok := wat.Locate(source, e.Offset); ok {
		e.Line, e.Column = line, column
		e.description = fmt.Sprintf("%d:%d: %s", line, column, e.description)
	}
	return e
}

// describeFault returns nil unless err comes from the parser, the decoder or the validator.
func describeFault(err error) *ValidationError {
	if fault, ok := errors.AsType[*wat.Error](err); ok {
		return &ValidationError{Malformed: true, Message: fault.Message, Func: noFunc, Line: fault.Line, Column: fault.Column}
	}
	if fault, ok := errors.AsType[*binary.Error](err); ok {
		return &ValidationError{Malformed: true, Message: fault.Message, Func: funcIf(fault.InFunc, fault.Func), Offset: fault.Offset}
	}
	if fault, ok := errors.AsType[*validate.Error](err); ok {
		return &ValidationError{Message: fault.Message, Func: funcIf(fault.InFunc, fault.Func), Offset: fault.Offset, Feature: fault.Feature}
	}
	return nil
}

const noFunc = -1

func funcIf(inFunc bool, index uint32) int {
	if inFunc {
		return int(index)
	}
	return noFunc
}
