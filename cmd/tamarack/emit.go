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
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/format/stackmap"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/ir"
)

var forms = map[string]jit.Form{"ir": jit.FormIR, "asm": jit.FormAsm, "stackmaps": jit.FormStackMaps}

// emitForm prints what the compiler makes of a file, for arch or else for this machine.
func emitForm(ctx context.Context, path, output, arch string, form jit.Form, config tamarack.Config) error {
	in, err := readSource(path)
	if err != nil {
		return err
	}
	if in.isIR() {
		if config.Checked || config.Fuel != 0 || config.Deterministic {
			return in.blame(errors.New("--checked, --fuel and --deterministic are for WebAssembly, and --emit shows IR as a native object"))
		}
		return writeOutput(output, in, func(w io.Writer) error {
			return in.emitObject(ctx, w, cmp.Or(arch, jit.DefaultTarget().Arch), form)
		})
	}
	valid, err := in.validatedOnce(ctx)
	if err != nil {
		return err
	}
	semantics := translate.Semantics{Fuel: config.Fuel != 0, Deterministic: config.Deterministic}
	target := cmp.Or(jit.Targets[arch], engine.HostTarget(config.Checked))
	options := jit.Options{Target: target, Checked: config.Checked, Semantics: semantics, Memory: compileMemory}
	return writeOutput(output, in, func(w io.Writer) error {
		return jit.Dump(ctx, w, valid, form, options)
	})
}

// validatedOnce validates a module that has only been read. If that fails, it returns the
// engine's error, which has the line and column of the fault in text.
func (in input) validatedOnce(ctx context.Context) (*validate.Module, error) {
	valid, fault := in.validated(ctx)
	if fault == nil || in.isIR() {
		return valid, fault
	}
	engine, err := newEngine(tamarack.Config{})
	if err != nil {
		return nil, err
	}
	return nil, cmp.Or(in.blame(engine.Validate(ctx, in.data)), fault)
}

// emitObject writes a form of the native object that IR compiles to.
func (in input) emitObject(ctx context.Context, w io.Writer, arch string, form jit.Form) error {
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
	if form == jit.FormStackMaps {
		var maps []stackmap.Function
		_, maps, err = portable.NativeObject(ctx, module, options)
		text.Write(stackmap.AppendText(nil, maps))
	} else {
		err = portable.List(ctx, &text, module, options, form == jit.FormAsm)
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
