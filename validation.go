package tamarack

import (
	"context"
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

	description string
}

func (e *ValidationError) Error() string { return e.description }

// read returns a module in the binary format, and decoded and validated.
func (e *Engine) read(ctx context.Context, source []byte) (encoded []byte, valid *validate.Module, err error) {
	if IsCompiled(source) {
		return nil, nil, errors.New("this is a compiled file, not WebAssembly; only Engine.Load takes one")
	}
	if encoded = source; wat.Is(source) {
		parsed, err := wat.ParseWithin(source, e.compileMemory())
		if err != nil {
			return nil, nil, validationError(err, source)
		}
		encoded = binary.Encode(parsed)
	}
	decoded, err := binary.DecodeWithin(encoded, e.compileMemory())
	if err == nil {
		valid, err = validate.Within(ctx, decoded, e.compileMemory())
	}
	if err != nil {
		return nil, nil, validationError(err, source)
	}
	return encoded, valid, nil
}

// validationError converts a fault found in source. It returns other errors as they are.
func validationError(err error, source []byte) error {
	e := &ValidationError{Func: -1, description: err.Error()}
	if fault, ok := errors.AsType[*wat.Error](err); ok {
		e.Malformed, e.Message, e.Line, e.Column = true, fault.Message, fault.Line, fault.Column
		return e
	}
	if fault, ok := errors.AsType[*binary.Error](err); ok {
		e.Malformed, e.Message, e.Offset = true, fault.Message, fault.Offset
		if fault.InFunc {
			e.Func = int(fault.Func)
		}
	} else if fault, ok := errors.AsType[*validate.Error](err); ok {
		e.Message, e.Offset = fault.Message, fault.Offset
		if fault.InFunc {
			e.Func = int(fault.Func)
		}
	} else {
		return err
	}
	if wat.Is(source) {
		if line, column, ok := wat.Locate(source, e.Offset); ok {
			e.Line, e.Column = line, column
			e.description = fmt.Sprintf("%d:%d: %s", line, column, e.description)
		}
	}
	return e
}

// checkMax refuses limits from the host whose maximum would be ignored.
func checkMax(limits wasm.Limits) error {
	if limits.Max != 0 && !limits.HasMax {
		return fmt.Errorf("invalid type: Max is %d, but HasMax is not set", limits.Max)
	}
	return nil
}
