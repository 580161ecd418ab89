package tamarack

import (
	"context"
	"errors"
	"io"

	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/format/precompiled"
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
	usual, err := m.code(context.Background(), engine.Variant{})
	if err != nil {
		return err
	}
	return usual.Save(w)
}

// CrossCompile compiles a module for Linux on an architecture, "amd64" or "arm64",
// whatever this machine is. It writes what [Module.Save] would, for an engine there
// that has e's Fuel and Deterministic settings and is of the same build.
func (e *Engine) CrossCompile(ctx context.Context, w io.Writer, arch string, source []byte) error {
	settings := e.settings
	settings.Mode = e.askedMode // This machine's need for checks is not the other's.
	return validationError(settings.CrossCompile(ctx, w, arch, source), source)
}

// IsCompiled reports whether data starts as the files of [Module.Save] do.
func IsCompiled(data []byte) bool { return precompiled.Is(data) }

// Load returns the module that [Module.Save] wrote. It keeps no reference to data.
//
// A compiled file holds machine code, which runs unchecked. Trust it as you
// would an executable: Load detects damage, but not tampering. A module that uses
// a feature which [Config.Features] leaves out is a [*ValidationError].
func (e *Engine) Load(data []byte) (*Module, error) {
	loaded, err := e.settings.Load(data)
	if errors.Is(err, ErrDamaged) {
		return nil, err
	}
	if err != nil {
		return nil, validationError(err, nil)
	}
	return e.newModule(loaded, engine.Variant{}), nil
}
