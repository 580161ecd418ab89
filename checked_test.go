package tamarack_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/wasm"
)

// bothModes returns an engine with guard pages and one with checks.
func bothModes(t *testing.T, config tamarack.Config) (guarded, checked *tamarack.Engine) {
	return mode.Guarded.Engine(t, config), mode.Checked.Engine(t, config)
}

const loadFar = `(func (export "load") (param i32) (result i32) (i32.load offset=0x7000_0000 (local.get 0)))`

func wantOutOfBounds(t *testing.T, in *tamarack.Instance) {
	t.Helper()
	if _, err := must(in.Func("load")).Call(t.Context(), int32(-1)); !errors.Is(err, tamarack.TrapMemoryOutOfBounds) {
		t.Errorf("got error %v", err)
	}
}

func TestModesDoNotShareCode(t *testing.T) {
	guarded, checked := bothModes(t, tamarack.Config{CacheDir: t.TempDir()})
	for engine, other := range map[*tamarack.Engine]*tamarack.Engine{guarded: checked, checked: guarded} {
		m := must(engine.Compile(t.Context(), []byte(`(memory 1 1)`+loadFar)))
		wantOutOfBounds(t, must(m.Instantiate(t.Context(), nil)))
		var file bytes.Buffer
		check(m.Save(&file))
		if _, err := other.Load(file.Bytes()); !errors.Is(err, tamarack.ErrIncompatible) {
			t.Errorf("loading in the other mode gives %v", err)
		}
		if _, err := other.NewStore().Instantiate(t.Context(), m); err == nil {
			t.Error("a store of the other mode takes the module")
		}
	}
}

func TestModesShareMemories(t *testing.T) {
	guarded, checked := bothModes(t, tamarack.Config{})
	var imports tamarack.Imports
	shared := wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1, HasMax: true}, Shared: true}
	imports.Define("env", "memory", must(checked.NewStore().NewMemory(t.Context(), shared)))
	for _, engine := range []*tamarack.Engine{guarded, checked} {
		m := must(engine.Compile(t.Context(), []byte(`(import "env" "memory" (memory 1 1 shared))`+loadFar)))
		wantOutOfBounds(t, must(m.Instantiate(t.Context(), &imports)))
	}
}

func TestCheckedMemoryReservesLittle(t *testing.T) {
	checked := mode.Checked.Engine(t, tamarack.Config{})
	m := must(checked.Compile(t.Context(), []byte(`(memory 1 100)`)))
	_, before := vmem.Usage()
	in := must(m.Instantiate(t.Context(), nil))
	if _, after := vmem.Usage(); after > before+32<<20 {
		t.Errorf("an instance takes %d bytes of address space", after-before)
	}
	check(in.Close())
}
