package tamarack

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/precompiled"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/internal/runtime/store"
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
	return m.withFile(m.engine.target(), m.binary, func(file precompiled.Pieces) error {
		_, err := file.WriteTo(w)
		return err
	})
}

// CrossCompile compiles a module for Linux on an architecture, "amd64" or "arm64",
// whatever this machine is. It writes what [Module.Save] would, for an engine there
// that has e's Fuel and Deterministic settings and is of the same build.
func (e *Engine) CrossCompile(ctx context.Context, w io.Writer, arch string, source []byte) error {
	target := jit.Targets[arch]
	if target == nil {
		return fmt.Errorf("there is no back end for %q; expected one of %q", arch, slices.Sorted(maps.Keys(jit.Targets)))
	}
	encoded, valid, err := e.read(ctx, source)
	if err != nil {
		return err
	}
	e = &Engine{config: e.asked.inMode(e.asked.mode())} // this machine's need for checks is not the other's
	compiled, err := jit.Module(ctx, valid, e.compileOptions(target))
	if err != nil {
		return err
	}
	file, err := encodeFile(precompiled.File{Target: e.targetFor(target), Source: encoded, Usage: valid.Usage}, compiled)
	if err != nil {
		return err
	}
	_, err = file.WriteTo(w)
	return err
}

// IsCompiled reports whether data starts as the files of [Module.Save] do.
func IsCompiled(data []byte) bool { return precompiled.Is(data) }

// Load returns the module that [Module.Save] wrote. It keeps no reference to data.
//
// A compiled file holds machine code, which runs unchecked. Trust it as you
// would an executable: Load detects damage, but not tampering.
func (e *Engine) Load(data []byte) (*Module, error) {
	return e.load(bytes.NewReader(data), int64(len(data)), nil, e.loadableTargets()...)
}

// withFile calls use with m as a compiled file, which is good only until use returns.
func (m *Module) withFile(target string, source []byte, use func(precompiled.Pieces) error) error {
	file := precompiled.File{Target: target, Source: source, Usage: m.inner.Usage}
	code, ok := m.inner.Code.(*native.Code)
	if !ok {
		return use(file.Encode()) // the interpreter translates as it goes
	}
	return code.View(func(compiled *machcode.Module) error {
		encoded, err := encodeFile(file, compiled)
		if err != nil {
			return err
		}
		return use(encoded)
	})
}

// encodeFile returns file with the code and the tables of compiled.
func encodeFile(file precompiled.File, compiled *machcode.Module) (precompiled.Pieces, error) {
	withoutCode := *compiled
	withoutCode.Code = nil
	tables, err := withoutCode.AppendBinary(nil)
	if err != nil {
		return nil, err
	}
	file.Code, file.Tables = compiled.Code, tables
	return file.Encode(), nil
}

// load reads a compiled file, with its code straight into the pages where that is to run.
// The module's binary is encoded or, if that is nil, the one in the file.
func (e *Engine) load(from io.ReaderAt, size int64, encoded []byte, targets ...string) (*Module, error) {
	draft := native.Draft{Checked: e.config.Checked}
	defer draft.Discard()
	room := draft.Allocate
	if e.config.Backend != Native {
		room = machcode.OnHeap // a file with code is about to be refused
	}
	file, err := precompiled.Read(from, size, room, targets...)
	if err != nil {
		return nil, err
	}
	if encoded == nil {
		encoded = file.Source
	}
	valid, err := declarations(encoded)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	valid.Usage = file.Usage
	code, err := e.loadCode(valid, &draft, file.Tables)
	if err != nil {
		return nil, err
	}
	return e.newModule(encoded, valid, code), nil
}

// declarations reads all but the function bodies of a module that was valid when it was saved.
func declarations(encoded []byte) (*validate.Module, error) {
	decoded, err := binary.DecodeWithin(encoded, budget.NoLimit)
	if err != nil {
		return nil, err
	}
	return validate.Declarations(decoded)
}

func (e *Engine) loadCode(m *validate.Module, draft *native.Draft, tables []byte) (store.Code, error) {
	if e.config.Backend != Native {
		return e.interpreted(m), nil
	}
	var compiled machcode.Module
	if err := compiled.UnmarshalBinary(tables); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return draft.Load(&compiled, e.nativeModule(m))
}
