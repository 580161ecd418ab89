package pass_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pass"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/portable"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

const (
	wasmSource = `(func (export "twice") (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))`
	irSource   = `tir 1
export func twice(%x: i32) -> i32 {
  %sum = i32.add %x, %x
  return %sum
}`
)

func parseIR(t *testing.T) *ssa.Module {
	m, err := tir.ParseModule([]byte(irSource))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// pipelines has a way to compile one function with each.
var pipelines = []struct {
	name    string
	compile func(*testing.T) error
}{
	{"jit", func(t *testing.T) error {
		_, err := jit.Module(t.Context(), jittest.Module(t, wasmSource), jit.Options{Verify: true})
		return err
	}},
	{"native", func(t *testing.T) error {
		_, _, err := portable.NativeObject(t.Context(), parseIR(t), portable.NativeOptions{Machine: portable.ARM64, Verify: true})
		return err
	}},
	{"wasm", func(t *testing.T) error {
		_, err := portable.WasmModule(t.Context(), parseIR(t), portable.WasmOptions{Ptr: ssa.I32, Verify: true})
		return err
	}},
	{"shrink", func(t *testing.T) error {
		_, err := shrink.Module(t.Context(), binary.Encode(jittest.Module(t, wasmSource).Module), shrink.Options{Verify: true})
		return err
	}},
}

func TestNewRowRunsInThePipelinesThatItNames(t *testing.T) {
	for _, c := range []struct {
		goals  pass.Goal
		levels ssa.Level
		want   string
	}{
		{pass.Speed | pass.Size, ssa.AnyLevel, "jit native wasm shrink"},
		{pass.Speed, ssa.AnyLevel, "jit native wasm"},
		{pass.Size, ssa.AnyLevel, "shrink"},
		{pass.Speed | pass.Size, ssa.Native, "jit native"},
		{pass.Speed | pass.Size, ssa.Wasm, "wasm shrink"},
	} {
		t.Run(c.want, func(t *testing.T) {
			var ran atomic.Bool
			pass.AddOptimization(t, "new", c.goals, c.levels, func(*opt.Optimizer, *ssa.Func) { ran.Store(true) })
			var got []string
			for _, p := range pipelines {
				ran.Store(false)
				if err := p.compile(t); err != nil {
					t.Fatal(err)
				}
				if ran.Load() {
					got = append(got, p.name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("it ran in %v", got)
			}
		})
	}
}

func TestNewRowIsInTheTraceThatExploreShows(t *testing.T) {
	pass.AddOptimization(t, "new", pass.Speed, ssa.AnyLevel, func(*opt.Optimizer, *ssa.Func) {})
	trace, err := jit.TraceFunction(jittest.Module(t, wasmSource), 0, nil, jit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(trace.Passes, func(s jit.Snapshot) bool { return s.Pass == "new" }) {
		t.Errorf("the trace has %v", trace.Passes)
	}
}

func TestEveryPipelineBlamesAFaultyPass(t *testing.T) {
	for name, run := range map[string]func(*opt.Optimizer, *ssa.Func){
		"panics":               func(*opt.Optimizer, *ssa.Func) { panic("a bug") },
		"drops the terminator": func(_ *opt.Optimizer, f *ssa.Func) { f.Entry().Insts = f.Entry().Insts[:1] },
	} {
		t.Run(name, func(t *testing.T) {
			pass.AddOptimization(t, name, pass.Speed|pass.Size, ssa.AnyLevel, run)
			for _, p := range pipelines {
				err := p.compile(t)
				if fault, ok := errors.AsType[*pass.Error](err); !ok || fault.Pass != name {
					t.Errorf("%s gives %v", p.name, err)
				}
			}
		})
	}
}
