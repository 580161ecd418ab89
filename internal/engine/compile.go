package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/format/precompiled"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// Compile validates and compiles a module in the binary or the text format. It keeps no
// reference to source.
func (s *Settings) Compile(ctx context.Context, source []byte) (*Module, error) {
	if s.usesCache() {
		return s.compileCached(ctx, source)
	}
	return s.compileOwned(ctx, bytes.Clone(source))
}

// usesCache is false under Verify, since code from the cache would not have been verified.
func (s *Settings) usesCache() bool { return s.Native && s.Cache.Dir != "" && !s.Verify }

// compileOwned makes a module that shares its bytes with source.
func (s *Settings) compileOwned(ctx context.Context, source []byte) (*Module, error) {
	encoded, valid, err := s.Read(ctx, source)
	if err != nil {
		return nil, err
	}
	compiled, err := s.codeFor(ctx, valid)
	if err != nil {
		return nil, err
	}
	return s.newModule(encoded, valid, compiled), nil
}

// Read takes a module in either format. It returns the binary format, and that decoded and
// validated. A fault in the module is a wat.Error, a binary.Error or a validate.Error.
func (s *Settings) Read(ctx context.Context, source []byte) (encoded []byte, valid *validate.Module, err error) {
	if precompiled.Is(source) {
		return nil, nil, errors.New("this is a compiled file, not WebAssembly; only Engine.Load takes one")
	}
	encoded = source
	if wat.Is(source) {
		parsed, err := wat.ParseWithin(source, s.Memory)
		if err != nil {
			return nil, nil, err
		}
		encoded = binary.Encode(parsed)
	}
	decoded, err := binary.DecodeWithin(encoded, s.Memory)
	if err != nil {
		return nil, nil, err
	}
	valid, err = validate.Within(ctx, decoded, s.Memory, wasm.AllFeatures&^s.Refused)
	return encoded, valid, err
}

func (s *Settings) codeFor(ctx context.Context, m *validate.Module) (store.Code, error) {
	if !s.Native {
		return Interpreted(m, s.Semantics, s.Memory), nil
	}
	options := s.compilerOptions(s.processor())
	if s.Lazy && !s.checked() {
		lazy, err := code.LoadLazily(jit.NewLazy(m, options), s.sourceOf(m))
		if err == nil {
			return lazy, nil
		}
		// The system forbids adding to code that is running, so compile it all now.
	}
	draft := code.Draft{Checked: s.checked()}
	defer draft.Discard()
	compiled, err := jit.ModuleIn(ctx, m, options, draft.Allocate)
	if err != nil {
		return nil, err
	}
	return draft.Load(compiled, s.sourceOf(m))
}

// sourceOf tells the runtime what it needs to know about the module that some code came from.
func (s *Settings) sourceOf(m *validate.Module) code.Source {
	source := code.Source{Imported: m.Imported[wasm.ExternFunc], Defined: len(m.Funcs)}
	if s.PerfMap {
		names := debuginfo.New(m.Module, nil)
		source.PerfName = func(function uint32) string {
			return cmp.Or(names.Name(function), fmt.Sprint("function ", function))
		}
	}
	return source
}
