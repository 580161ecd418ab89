// Package compile turns a module of Tamarack's IR into a WebAssembly module, a
// relocatable wasm object or an ELF object, or loads it into the sandbox.
//
// It needs no other tool and runs on any host. Functions are optimized and compiled
// in parallel, and the output depends only on the module and the options.
// docs/reference/ir.md says what each target makes of the IR.
package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/portable"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
	"github.com/tamarack/tamarack/ir"
)

// A Target is a machine to compile for.
type Target string

// The targets.
const (
	Wasm32 Target = "wasm32"
	Wasm64 Target = "wasm64"
	// AMD64 is x86-64-v3, in ELF objects with the System V calling convention.
	AMD64 Target = "amd64"
	// ARM64 is ARMv8-A, in ELF objects with the calling convention AAPCS64.
	ARM64 Target = "arm64"
)

// Targets returns all targets.
func Targets() []Target { return []Target{Wasm32, Wasm64, AMD64, ARM64} }

// DefaultStackSize is the default of [Options.StackSize].
const DefaultStackSize = 1 << 20

// Options say what to make. The zero Options make a linked module for Wasm32.
type Options struct {
	Target Target
	// Object asks for a relocatable wasm object, which wasm-ld links with clang's.
	// A native target always gives an object.
	Object bool
	// StackSize is how many bytes a linked module has for stack slots and
	// allocations, up to 2 GiB. For an object, its linker decides.
	StackSize uint64
	// CheckCompiler verifies the work of every pass, at some cost in time.
	CheckCompiler bool
}

// An Output is a compiled module.
type Output struct {
	Bytes []byte // the content of the file
	// StackMaps has the functions of a native object that have any.
	StackMaps []StackMap
}

// Build verifies and compiles m, which it leaves as it is for other targets. A fault
// in m, something that the target cannot do, or a function that is too complex to
// compile, gives an [*ir.Error]. Cancelling ctx stops it within a function.
func Build(ctx context.Context, m *ir.Module, options Options) (*Output, error) {
	if m == nil {
		return nil, errors.New("the module is nil")
	}
	if err := options.validate(); err != nil {
		return nil, err
	}
	module, err := ssa.Open(m)
	if err != nil {
		return nil, err
	}
	out, err := options.build(ctx, module)
	if fault, ok := errors.AsType[*verify.Error](err); ok {
		return nil, (*ir.Error)(fault)
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (o Options) validate() error {
	switch {
	case o.Target != "" && !slices.Contains(Targets(), o.Target):
		return fmt.Errorf("there is no target %q; expected one of %v", o.Target, Targets())
	case o.StackSize != 0 && o.makesObject():
		return errors.New("an object has no stack size; its linker sets that")
	case o.StackSize > portable.MaxStackSize:
		return fmt.Errorf("a stack of %d bytes exceeds the limit of %d GiB", o.StackSize, portable.MaxStackSize>>30)
	}
	return nil
}

func (o Options) machine() *portable.Machine { return portable.Machines[string(o.Target)] }

func (o Options) makesObject() bool { return o.Object || o.machine() != nil }

func (o Options) build(ctx context.Context, m *ssa.Module) (*Output, error) {
	if machine := o.machine(); machine != nil {
		file, maps, err := portable.NativeObject(ctx, m, portable.NativeOptions{Machine: machine, Verify: o.CheckCompiler})
		return &Output{Bytes: file, StackMaps: publicMaps(maps)}, err
	}
	wasm := portable.WasmOptions{Ptr: ssa.I32, StackSize: cmp.Or(o.StackSize, DefaultStackSize), Verify: o.CheckCompiler}
	if o.Target == Wasm64 {
		wasm.Ptr = ssa.I64
	}
	write := portable.WasmModule
	if o.Object {
		write = portable.WasmObject
	}
	file, err := write(ctx, m, wasm)
	return &Output{Bytes: file}, err
}

// Load compiles m for an engine's sandbox. The result is like any other module: it
// has m's imports and exports, and exports its memory. options choose the width of
// a pointer, by Wasm32 or Wasm64, and the size of the stack.
func Load(ctx context.Context, engine *tamarack.Engine, m *ir.Module, options Options) (*tamarack.Module, error) {
	if engine == nil {
		return nil, errors.New("the engine is nil")
	}
	if options.makesObject() {
		return nil, errors.New("the sandbox does not run objects; choose the target wasm32 or wasm64")
	}
	out, err := Build(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return engine.Compile(ctx, out.Bytes)
}
