package engine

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
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Save writes the module as a compiled file.
func (m *Module) Save(w io.Writer) error {
	label := m.settings.label(m.settings.processor())
	return m.withFile(label, m.Binary, func(file precompiled.Pieces) error {
		_, err := file.WriteTo(w)
		return err
	})
}

// CrossCompile writes a compiled file for Linux on an architecture, whatever this machine is.
func (s *Settings) CrossCompile(ctx context.Context, w io.Writer, arch string, source []byte) error {
	processor := jit.Targets[arch]
	if processor == nil {
		known := slices.Sorted(maps.Keys(jit.Targets))
		return fmt.Errorf("there is no back end for %q; expected one of %q", arch, known)
	}
	encoded, valid, err := s.Read(ctx, source)
	if err != nil {
		return err
	}
	compiled, err := jit.Module(ctx, valid, s.compilerOptions(processor))
	if err != nil {
		return err
	}
	file := precompiled.File{Target: s.label(processor), Source: encoded, Refused: s.Refused, Usage: valid.Usage}
	pieces, err := encodeFile(file, compiled)
	if err != nil {
		return err
	}
	_, err = pieces.WriteTo(w)
	return err
}

// withFile calls use with m as a compiled file, which is good only until use returns.
func (m *Module) withFile(label string, source []byte, use func(precompiled.Pieces) error) error {
	file := precompiled.File{Target: label, Source: source, Refused: m.settings.Refused, Usage: m.Linkable.Usage}
	native, ok := m.Linkable.Code.(*code.Code)
	if !ok {
		return use(file.Encode()) // The interpreter translates as it goes, so there is no code.
	}
	return native.View(func(compiled *machcode.Module) error {
		pieces, err := encodeFile(file, compiled)
		if err != nil {
			return err
		}
		return use(pieces)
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
	file.Code = compiled.Code
	file.Tables = tables
	return file.Encode(), nil
}

// Load returns the module in a compiled file. It keeps no reference to data.
func (s *Settings) Load(data []byte) (*Module, error) {
	return s.load(bytes.NewReader(data), int64(len(data)), nil, s.runnableLabels()...)
}

// load reads a compiled file, with its code straight into the pages where that is to run.
// The module's binary is encoded or, if that is nil, the one in the file.
func (s *Settings) load(from io.ReaderAt, size int64, encoded []byte, labels ...string) (*Module, error) {
	draft := code.Draft{Checked: s.checked()}
	defer draft.Discard()
	allocate := draft.Allocate
	if !s.Native {
		allocate = machcode.OnHeap // A file with code is about to be refused.
	}
	file, err := precompiled.Read(from, size, allocate, labels...)
	if err != nil {
		return nil, err
	}
	if encoded == nil {
		encoded = file.Source
	}
	valid, err := declarations(encoded)
	if err != nil {
		return nil, damaged(err)
	}
	if !file.Refused.Has(s.Refused) {
		// It was validated with features that are refused here, and may use them.
		if _, _, err := s.Read(context.Background(), encoded); err != nil {
			return nil, err
		}
	}
	valid.Usage = file.Usage
	loaded, err := s.loadCode(valid, &draft, file.Tables)
	if err != nil {
		return nil, err
	}
	return s.newModule(encoded, valid, loaded), nil
}

// declarations reads all but the function bodies of a module that was valid when it was saved.
func declarations(encoded []byte) (*validate.Module, error) {
	decoded, err := binary.DecodeWithin(encoded, budget.NoLimit)
	if err != nil {
		return nil, err
	}
	return validate.Declarations(decoded)
}

// loadCode joins the code that draft holds to its tables, and makes it executable.
func (s *Settings) loadCode(m *validate.Module, draft *code.Draft, tables []byte) (store.Code, error) {
	if !s.Native {
		return Interpreted(m, s.Semantics, s.Memory), nil
	}
	var compiled machcode.Module
	if err := compiled.UnmarshalBinary(tables); err != nil {
		return nil, damaged(err)
	}
	return draft.Load(&compiled, s.sourceOf(m))
}

func damaged(cause error) error { return fmt.Errorf("%w: %w", precompiled.ErrDamaged, cause) }
