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
	"github.com/tamarack/tamarack/internal/format/wasm/object"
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

	keepSignatures bool // trim no function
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
	roots     []reference // what is needed even if no code refers to it
	trimmings []*trimming // by function; nil for one that keeps its signature
	features  wasmbackend.Features
}

// steps is the work on a whole module, before it is linked.
var steps = []func(*unit) error{
	(*unit).scan,
	(*unit).mergeDuplicates,
	(*unit).rewrite,
	(*unit).mergeDuplicates,
}

// Module returns a module that does what the given one does and is no longer.
// The result does not depend on the number of processors.
func Module(ctx context.Context, encoded []byte, options Options) (*Result, error) {
	result, err := attempt(ctx, encoded, options)
	if errors.Is(err, errKeepSignatures) {
		options.keepSignatures = true
		result, err = attempt(ctx, encoded, options)
	}
	if err != nil {
		return nil, err
	}
	// A bug in the optimizer must not reach the user as a module.
	made, err := read(ctx, result.Binary, options.Memory)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("internal error: the result is not valid: %v", err))
	}
	result.CodeAfter = codeSize(made)
	grew := len(result.Binary) > len(encoded) || result.CodeAfter > result.CodeBefore
	if grew && !options.Always {
		return &Result{Binary: slices.Clone(encoded), CodeBefore: result.CodeBefore, CodeAfter: result.CodeBefore}, nil
	}
	return result, nil
}

// attempt reads the module and takes it through all steps. It leaves CodeAfter to its caller.
func attempt(ctx context.Context, encoded []byte, options Options) (*Result, error) {
	source, err := read(ctx, encoded, options.Memory)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(source.Customs, func(c wasm.Custom) bool { return c.Name == object.LinkingSection }) {
		return nil, ErrRelocatable
	}
	result := &Result{CodeBefore: codeSize(source)}
	result.Dropped = dropStaleSections(source)

	u := &unit{ctx: ctx, options: options, declaredTypes: len(source.Types)}
	wasmbackend.DeclareBlockTypes(source)
	u.Module, err = validate.Declarations(source)
	if err != nil {
		return nil, err
	}
	u.imported = u.Imported[wasm.ExternFunc]
	for _, step := range steps {
		if err := step(u); err != nil {
			return nil, err
		}
	}
	result.Binary, err = u.link()
	return result, err
}

func read(ctx context.Context, encoded []byte, memory budget.Limit) (*wasm.Module, error) {
	m, err := binary.DecodeWithin(encoded, memory)
	if err == nil {
		_, err = validate.Within(ctx, m, memory, wasm.AllFeatures)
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
