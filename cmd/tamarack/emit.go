package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/build"
	"github.com/tamarack/tamarack/internal/compile"
	core "github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/native"
	"github.com/tamarack/tamarack/internal/stackmap"
	"github.com/tamarack/tamarack/internal/translate"
	"github.com/tamarack/tamarack/ir"
)

var stages = map[string]compile.Stage{"ir": compile.StageIR, "asm": compile.StageAsm, "stackmaps": compile.StageStackMaps}

// emitStage prints what the compiler makes of a file, for arch or else for this machine.
func emitStage(ctx context.Context, path, output, arch string, stage compile.Stage, config tamarack.Config) error {
	in, err := readValid(ctx, path)
	if err != nil {
		return err
	}
	if in.isIR() {
		if config.Checked || config.Fuel != 0 || config.Deterministic {
			return in.blame(errors.New("--checked, --fuel and --deterministic are for WebAssembly, and --emit shows IR as a native object"))
		}
		return writeOutput(output, in, func(w io.Writer) error {
			return in.emitObject(ctx, w, cmp.Or(arch, compile.DefaultTarget().Arch), stage)
		})
	}
	valid, err := in.validated(ctx)
	if err != nil {
		return err
	}
	semantics := translate.Semantics{Fuel: config.Fuel != 0, Deterministic: config.Deterministic}
	target := cmp.Or(compile.Targets[arch], native.TargetFor(config.Checked))
	options := compile.Options{Target: target, Checked: config.Checked, Semantics: semantics, Memory: compileMemory}
	return writeOutput(output, in, func(w io.Writer) error {
		return compile.Dump(ctx, w, valid, stage, options)
	})
}

// emitObject writes a stage of the native object that IR compiles to.
func (in input) emitObject(ctx context.Context, w io.Writer, arch string, stage compile.Stage) error {
	parsed, err := in.parseIR()
	if err != nil {
		return err
	}
	module, err := core.Open(parsed)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	options := build.NativeOptions{Machine: build.Machines[arch]}
	if stage == compile.StageStackMaps {
		var maps []stackmap.Function
		_, maps, err = build.NativeObject(ctx, module, options)
		text.Write(stackmap.AppendText(nil, maps))
	} else {
		err = build.List(ctx, &text, module, options, stage == compile.StageAsm)
	}
	if fault, ok := errors.AsType[*verify.Error](err); ok {
		err = (*ir.Error)(fault)
	}
	if err != nil {
		return in.blame(err)
	}
	_, err = text.WriteTo(w)
	return err
}
