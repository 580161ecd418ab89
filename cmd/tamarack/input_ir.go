package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/ir"
)

// isIR reports whether the input is Tamarack's IR. A file named .tir counts even without
// the header line, so that the error about it comes from the IR's parser.
func (in input) isIR() bool {
	return in.isText() && (tir.IsModule(in.data) || strings.EqualFold(filepath.Ext(in.path), ".tir"))
}

func (in input) parseIR() (*ir.Module, error) {
	if !in.isText() {
		return nil, in.blame(errors.New("this is a binary file, not the text of Tamarack's IR"))
	}
	module, err := ir.Parse(in.data)
	return module, in.blame(err)
}

// build returns an input that has what the IR in this one compiles to.
func (in input) build(ctx context.Context, options compile.Options) (input, error) {
	module, err := in.parseIR()
	if err != nil {
		return in, err
	}
	out, err := compile.Build(ctx, module, options)
	if err != nil {
		return in, in.blame(err)
	}
	return input{path: in.path, data: out.Bytes}, nil
}

// linked turns IR into a wasm module, and leaves any other input as it is.
func (in input) linked(ctx context.Context) (input, error) {
	if !in.isIR() {
		return in, nil
	}
	return in.build(ctx, compile.Options{})
}
