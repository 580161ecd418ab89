package wasmgen_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

var everything = wasmgen.Config{Relaxed: true}

func parse(source string) (*wasm.Module, error) {
	m, err := wat.Parse([]byte(source))
	if err == nil {
		_, err = validate.Validate(context.Background(), m)
	}
	return m, err
}

func TestModulesAreValidAndUseEveryInstruction(t *testing.T) {
	var seen [wasm.NumOps]bool
	for seed := range uint64(800) {
		m, err := parse(wasmgen.Generate(seed, everything).String())
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, f := range m.Funcs {
			var in wasm.Instr
			for r := binary.NewReader(f.Body); r.Next(&in) == nil; {
				seen[in.Op] = true
			}
		}
	}
	for op := range wasm.Op(wasm.NumOps) {
		if op.Info().Name != "" && !seen[op] {
			t.Errorf("no module uses %v", op)
		}
	}
}

func TestSeedDecidesModule(t *testing.T) {
	for seed := range uint64(20) {
		first := wasmgen.Generate(seed, everything).String()
		if first != wasmgen.Generate(seed, everything).String() || first == wasmgen.Generate(seed+1, everything).String() {
			t.Fatalf("seed %d does not give one module of its own", seed)
		}
	}
}

func TestShrink(t *testing.T) {
	fails := func(source string) bool {
		if !strings.Contains(source, "i64.rotr") {
			return false
		}
		_, err := parse(source)
		return err == nil
	}
	for seed, shrunk := uint64(0), 0; shrunk < 3; seed++ {
		m := wasmgen.Generate(seed, everything)
		before := m.String()
		if !fails(before) {
			continue
		}
		m.Shrink(fails)
		if after := m.String(); !fails(after) || len(after) > len(before)/8 {
			t.Errorf("seed %d: %d bytes shrink to\n%s", seed, len(before), after)
		}
		shrunk++
	}
}
