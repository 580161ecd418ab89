// Package compile turns a module of Tamarack's IR into a WebAssembly module, a
// relocatable wasm object or an ELF object, or loads it into the sandbox.
//
// It needs no other tool and runs on any host. Functions are optimized and compiled
// in parallel, and the output depends only on the module and the options.
// docs/ir.md says what each target makes of the IR.
package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/build"
	core "github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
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

var (
	wasmPointers = map[Target]core.Type{Wasm32: core.I32, Wasm64: core.I64}
	machines     = map[Target]*build.Machine{AMD64: build.AMD64, ARM64: build.ARM64}
)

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
// in m, or something that the target cannot do, gives an [*ir.Error].
func Build(ctx context.Context, m *ir.Module, options Options) (*Output, error) {
	if m == nil {
		return nil, errors.New("the module is nil")
	}
	module, err := core.Open(m)
	if err != nil {
		return nil, err
	}
	out, err := compile(ctx, module, options)
	if fault, ok := errors.AsType[*verify.Error](err); ok {
		return nil, (*ir.Error)(fault)
	} else if err != nil {
		return nil, err
	}
	return &out, nil
}

func compile(ctx context.Context, m *core.Module, options Options) (out Output, err error) {
	target := cmp.Or(options.Target, Wasm32)
	wasm := build.WasmOptions{Ptr: wasmPointers[target], StackSize: cmp.Or(options.StackSize, DefaultStackSize), Check: options.CheckCompiler}
	switch machine := machines[target]; {
	case machine == nil && wasm.Ptr == core.Void:
		err = fmt.Errorf("there is no target %q; expected one of %v", target, Targets())
	case options.StackSize != 0 && (machine != nil || options.Object):
		err = errors.New("an object has no stack size; its linker sets that")
	case options.StackSize > build.MaxStackSize:
		err = fmt.Errorf("a stack of %d bytes exceeds the limit of %d GiB", options.StackSize, build.MaxStackSize>>30)
	case machine != nil:
		file, maps, err := build.NativeObject(ctx, m, build.NativeOptions{Machine: machine, Check: options.CheckCompiler})
		return Output{file, publicMaps(maps)}, err
	case options.Object:
		out.Bytes, err = build.WasmObject(ctx, m, wasm)
	default:
		out.Bytes, err = build.WasmModule(ctx, m, wasm)
	}
	return out, err
}

// Load compiles m for an engine's sandbox. The result is like any other module: it
// has m's imports and exports, and exports its memory. options choose the width of
// a pointer, by Wasm32 or Wasm64, and the size of the stack.
func Load(ctx context.Context, engine *tamarack.Engine, m *ir.Module, options Options) (*tamarack.Module, error) {
	if options.Object || machines[options.Target] != nil {
		return nil, errors.New("the sandbox does not run objects; choose the target wasm32 or wasm64")
	}
	out, err := Build(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return engine.Compile(ctx, out.Bytes)
}
