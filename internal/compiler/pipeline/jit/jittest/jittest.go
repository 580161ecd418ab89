// Package jittest serves the tests of the native back ends.
package jittest

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/golden"
)

// Module returns the valid module that source is the text of.
func Module(t *testing.T, source string) *validate.Module {
	t.Helper()
	parsed, err := wat.Parse([]byte(source))
	must(t, err)
	decoded, err := binary.Decode(binary.Encode(parsed))
	must(t, err)
	module, err := validate.Validate(t.Context(), decoded)
	must(t, err)
	return module
}

// Golden runs the golden files that hold a module and its assembly for a target.
// A module that starts with the comment ";; checked" is compiled in checked mode.
func Golden(t *testing.T, pattern string, target *codegen.Target) {
	golden.Run(t, pattern, func(t *testing.T, source string) string {
		var out strings.Builder
		options := jit.Options{Target: target, Verify: true, Checked: strings.HasPrefix(source, ";; checked")}
		must(t, jit.Dump(t.Context(), &out, Module(t, source), jit.FormAsm, options))
		return out.String()
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
