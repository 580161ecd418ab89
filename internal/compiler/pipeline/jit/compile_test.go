package jit_test

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func generate(t *testing.T, seed uint64) *validate.Module {
	parsed := must(wat.Parse([]byte(wasmgen.Generate(seed, wasmgen.Config{}).String())))
	return must(validate.Validate(t.Context(), must(binary.Decode(binary.Encode(parsed)))))
}

func encode(m *machcode.Module, err error) []byte { return must(must(m, err).AppendBinary(nil)) }

// Workers are reused, so this also shows that none remembers an earlier function.
func TestCodeDoesNotDependOnTheSchedule(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(30) {
		m := generate(t, seed)
		runtime.GOMAXPROCS(1)
		want := encode(jit.Module(t.Context(), m, jit.Options{}))
		runtime.GOMAXPROCS(4)
		if !bytes.Equal(encode(jit.Module(t.Context(), m, jit.Options{})), want) {
			t.Errorf("seed %d: four workers give other code than one", seed)
		}
		lazy := jit.NewLazy(m, jit.Options{})
		if err := lazy.Compile(m.Imported[wasm.ExternFunc] + uint32(len(m.Funcs)-1)); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(encode(lazy.Finish(t.Context(), machcode.OnHeap)), want) {
			t.Errorf("seed %d: lazy compilation ends with other code", seed)
		}
	}
}

func TestEachOptimizationCanBeTurnedOff(t *testing.T) {
	for name, options := range map[string]jit.Options{
		"fold": {Without: opt.Fold}, "number": {Without: opt.Number}, "forward": {Without: opt.Forward},
		"hoist": {Without: opt.Hoist}, "expand": {Without: opt.Expand},
		"inlining": {NoInlining: true}, "threading": {NoJumpThreading: true},
	} {
		options.Verify = true
		changed := false
		for seed := uint64(0); seed < 10 || seed < 100 && !changed; seed++ {
			m := generate(t, seed)
			without := encode(jit.Module(t.Context(), m, options))
			changed = changed || !bytes.Equal(without, encode(jit.Module(t.Context(), m, jit.Options{})))
		}
		if !changed {
			t.Errorf("turning off %s changes nothing", name)
		}
	}
}

func TestCompilingCanBeCancelled(t *testing.T) {
	m := generate(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := jit.Module(ctx, m, jit.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFaultOfTheCompilerIsAnError(t *testing.T) {
	m := must(validate.Validate(t.Context(), must(wat.Parse([]byte(`(func nop)`)))))
	m.Funcs[0].Body.Code[0] = byte(wasm.OpDrop) // of nothing, which validation would have refused
	_, err := jit.Module(t.Context(), m, jit.Options{})
	if fault, ok := errors.AsType[*pass.Error](err); !ok || fault.Pass != "translate" {
		t.Errorf("got %v", err)
	}
}
