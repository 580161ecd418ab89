// Package shrink makes a WebAssembly module smaller: it takes each function through
// the IR and back, and removes, merges and renumbers what the module defines.
// docs/guide/opt.md says what it does and keeps.
package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// Options are mostly for tests. The zero Options make the smallest module.
type Options struct {
	// Verify checks the IR after every pass.
	Verify bool
	// Always takes what the back end makes of a function, even if it is longer.
	Always bool
	// Memory bounds what optimizing takes.
	Memory budget.Limit

	keepSignatures bool
}

// A Result is a smaller module.
type Result struct {
	Binary []byte
	// CodeBefore and CodeAfter are the bytes that the functions' bodies take.
	CodeBefore, CodeAfter int
	// Dropped names the custom sections that were left out, since they refer to
	// offsets in the old code.
	Dropped []string
}

// ErrRelocatable is the error for an object file, whose symbols are not its exports.
var ErrRelocatable = errors.New("this is a relocatable object; link it first")

// A unit is one module being shrunk. Until link, everything keeps its index.
type unit struct {
	*validate.Module
	ctx          context.Context
	options      Options
	imported     uint32     // functions
	functions    []function // the defined ones
	initializers []function // of the defined globals
	// declaredTypes counts the types before those that the back end may need.
	declaredTypes int
	// standIn gives for each function one that does the same: usually itself.
	standIn   []uint32
	roots     []reference // from outside the bodies, but not from globals
	trimmings []*trimming // by function
	features  wasmbackend.Features
}

// passes is the optimizer.
var passes = []func(*unit) error{
	(*unit).scan,
	(*unit).mergeDuplicates,
	(*unit).rewrite,
	(*unit).mergeDuplicates,
}

// Module returns a module that does what the given one does and is no longer.
// The result does not depend on the number of processors.
func Module(ctx context.Context, encoded []byte, options Options) (*Result, error) {
	source, err := read(ctx, encoded, options.Memory)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(source.Customs, func(c wasm.Custom) bool { return c.Name == "linking" }) {
		return nil, ErrRelocatable
	}
	result := &Result{CodeBefore: codeSize(source), Dropped: dropStaleSections(source)}

	u := &unit{ctx: ctx, options: options, declaredTypes: len(source.Types)}
	wasmbackend.DeclareBlockTypes(source)
	if u.Module, err = validate.Declarations(source); err != nil {
		return nil, err
	}
	u.imported = u.Imported[wasm.ExternFunc]
	for _, pass := range passes {
		if err := pass(u); errors.Is(err, errKeepSignatures) && !options.keepSignatures {
			options.keepSignatures = true
			return Module(ctx, encoded, options)
		} else if err != nil {
			return nil, err
		}
	}
	if result.Binary, err = u.link(); err != nil {
		return nil, err
	}
	// A fault of the optimizer's own must not reach the user as a module.
	made, err := read(ctx, result.Binary, options.Memory)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("internal error: the result is not valid: %v", err))
	}
	result.CodeAfter = codeSize(made)
	if grew := len(result.Binary) > len(encoded) || result.CodeAfter > result.CodeBefore; grew && !options.Always {
		return &Result{Binary: slices.Clone(encoded), CodeBefore: result.CodeBefore, CodeAfter: result.CodeBefore}, nil
	}
	return result, nil
}

func read(ctx context.Context, encoded []byte, memory budget.Limit) (*wasm.Module, error) {
	m, err := binary.DecodeWithin(encoded, memory)
	if err == nil {
		_, err = validate.Within(ctx, m, memory)
	}
	return m, err
}

// codeSize returns the bytes from the first body of a decoded module to the end of the last.
func codeSize(m *wasm.Module) int {
	if len(m.Funcs) == 0 {
		return 0
	}
	last := m.Funcs[len(m.Funcs)-1].Body
	return int(last.Offset-m.Funcs[0].Offset) + len(last.Code)
}

// defined returns the function with the given index, or nil for an import.
func (u *unit) defined(index uint32) *function {
	if index < u.imported {
		return nil
	}
	return &u.functions[index-u.imported]
}
