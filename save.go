package tamarack

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/precompiled"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// The errors of [Engine.Load], to test for with [errors.Is]. After either,
// compile the module again.
var (
	// ErrIncompatible says that a file is from another build, or for other
	// settings or another kind of processor.
	ErrIncompatible = precompiled.ErrIncompatible
	// ErrDamaged says that a file is cut short or has changed.
	ErrDamaged = precompiled.ErrDamaged
)

// Save writes the module as a compiled file, which [Engine.Load] reads much
// faster than Compile reads the source. The same module and settings always give
// the same bytes.
//
// Only the same build of this package loads the file. For a version that the go
// command has downloaded, that is any program built with that version and the
// same Go release; likewise for commands built from one unchanged commit. For any other
// checkout or a vendored copy, it is this very executable.
func (m *Module) Save(w io.Writer) error {
	file, err := m.file(m.engine.target(), m.binary)
	if err == nil {
		_, err = file.WriteTo(w)
	}
	return err
}

// CrossCompile compiles a module for Linux on an architecture, "amd64" or "arm64",
// whatever this machine is. It writes what [Module.Save] would, for an engine there
// that has e's Fuel and Deterministic settings and is of the same build.
func (e *Engine) CrossCompile(ctx context.Context, w io.Writer, arch string, source []byte) error {
	target := compile.Targets[arch]
	if target == nil {
		return fmt.Errorf("there is no back end for %q; expected one of %q", arch, slices.Sorted(maps.Keys(compile.Targets)))
	}
	encoded, valid, err := read(ctx, source)
	if err != nil {
		return err
	}
	e = &Engine{config: e.asked} // this machine's need for checks is not the other's
	compiled, err := compile.Module(ctx, valid, e.compileOptions(target))
	if err != nil {
		return err
	}
	file := precompiled.File{Target: e.targetFor(target), Source: encoded, Usage: valid.Usage}
	if file.Code, err = compiled.AppendBinary(nil); err == nil {
		_, err = file.Encode().WriteTo(w)
	}
	return err
}

// IsCompiled reports whether data starts as the files of [Module.Save] do.
func IsCompiled(data []byte) bool { return precompiled.Is(data) }

// Load returns the module that [Module.Save] wrote. It keeps no reference to data.
//
// A compiled file holds machine code, which runs unchecked. Trust it as you
// would an executable: Load detects damage, but not tampering.
func (e *Engine) Load(data []byte) (*Module, error) {
	file, err := precompiled.Decode(data, e.loadableTargets()...)
	if err != nil {
		return nil, err
	}
	return e.load(bytes.Clone(file.Source), file, false)
}

func (m *Module) file(target string, source []byte) (precompiled.Pieces, error) {
	code, err := m.savedCode()
	if err != nil {
		return nil, err
	}
	file := precompiled.File{Target: target, Source: source, Usage: m.inner.Usage, Code: code}
	return file.Encode(), nil
}

// load makes a module that shares its bytes with encoded, its binary, but not with file.
// If that is a mapped cache entry, though, its code may be run from the file.
func (e *Engine) load(encoded []byte, file *precompiled.File, fromCache bool) (*Module, error) {
	var valid *validate.Module
	decoded, err := binary.Decode(encoded)
	if err == nil {
		valid, err = validate.Declarations(decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	valid.Usage = file.Usage
	code, err := e.loadCode(valid, file.Code, fromCache)
	if err != nil {
		return nil, err
	}
	return e.newModule(encoded, valid, code), nil
}
