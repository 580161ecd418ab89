package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/portable"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/ir"
)

var stages = map[string]jit.Stage{"ir": jit.StageIR, "asm": jit.StageAsm, "stackmaps": jit.StageStackMaps}

// emitStage prints what the compiler makes of a file, for arch or else for this machine.
func emitStage(ctx context.Context, path, output, arch string, stage jit.Stage, config tamarack.Config) error {
	in, err := readValid(ctx, path)
	if err != nil {
		return err
	}
	if in.isIR() {
		if config.Checked || config.Fuel != 0 || config.Deterministic {
			return in.blame(errors.New("--checked, --fuel and --deterministic are for WebAssembly, and --emit shows IR as a native object"))
		}
		return writeOutput(output, in, func(w io.Writer) error {
			return in.emitObject(ctx, w, cmp.Or(arch, jit.DefaultTarget().Arch), stage)
		})
	}
	valid, err := in.validated(ctx)
	if err != nil {
		return err
	}
	semantics := translate.Semantics{Fuel: config.Fuel != 0, Deterministic: config.Deterministic}
	target := cmp.Or(jit.Targets[arch], native.TargetFor(config.Checked))
	options := jit.Options{Target: target, Checked: config.Checked, Semantics: semantics, Memory: compileMemory}
	return writeOutput(output, in, func(w io.Writer) error {
		return jit.Dump(ctx, w, valid, stage, options)
	})
}

// emitObject writes a stage of the native object that IR compiles to.
func (in input) emitObject(ctx context.Context, w io.Writer, arch string, stage jit.Stage) error {
	parsed, err := in.parseIR()
	if err != nil {
		return err
	}
	module, err := ssa.Open(parsed)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	options := portable.NativeOptions{Machine: portable.Machines[arch]}
	if stage == jit.StageStackMaps {
		var maps []stackmap.Function
		_, maps, err = portable.NativeObject(ctx, module, options)
		text.Write(stackmap.AppendText(nil, maps))
	} else {
		err = portable.List(ctx, &text, module, options, stage == jit.StageAsm)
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
