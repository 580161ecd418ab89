package tamarack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
	"github.com/tamarack/tamarack/wasm"
)

// TestListenersOnRandomModules checks that a listener changes no result, and hears the same on every backend.
func TestListenersOnRandomModules(t *testing.T) {
	const modules = 20
	config := tamarack.Config{Deterministic: true, CheckCompiler: true}
	heard := map[uint64]string{}
	eachBackend(t, config, func(r rig) {
		events := 0
		for seed := range uint64(modules) {
			source := wasmgen.Generate(seed, wasmgen.Config{Portable: true}).String()
			in, j := r.listened(source, nil)
			r.equal(callAll(r, in), callAll(r, r.instantiate(source, nil)))
			events += len(j.entries)
			if _, known := heard[seed]; !known {
				heard[seed] = strings.Join(j.entries, " ")
			}
			j.heard(heard[seed])
		}
		r.equal(events > modules, true)
	})
}

// callAll calls each export that raw slots suit, and returns the results or the reasons for failing.
func callAll(r rig, in *tamarack.Instance) (outcomes []string) {
	for _, export := range in.Module().Exports() {
		if export.Type.Kind != wasm.ExternFunc {
			continue
		}
		slots := make([]uint64, 2*(len(export.Type.Func.Params())+len(export.Type.Func.Results())))
		for i := range slots {
			slots[i] = uint64(i + 1)
		}
		if err := must(in.Func(export.Name)).CallRaw(r.Context(), slots); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			outcomes = append(outcomes, reason)
		} else {
			outcomes = append(outcomes, fmt.Sprint(slots))
		}
	}
	return outcomes
}
