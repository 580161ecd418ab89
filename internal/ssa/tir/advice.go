package tir

import (
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// otherSpellings says what to write for the wasm instructions that the IR has in another
// form, by how their names start once the shape is off.
var otherSpellings = []struct{ start, advice string }{
	{"const", "a constant is written where it is used"},
	{"eqz", "compare with 0"},
	{"load", "the shape is what memory holds, as in i8.load"},
	{"store", "the shape is what memory holds, as in i8.store"},
	{"atomic.", "the shape is what memory holds, as in i8.atomic.add"},
	{"br", "write jump, branch or switch"},
	{"call_indirect", "write call_address"},
	{"unreachable", "write trap"},
}

// advice continues the error for an unknown instruction, if wasm has one of that name.
func advice(name string) string {
	for op := range wasm.Op(wasm.NumOps) {
		if op.Info().Name != name {
			continue
		}
		if form := ssa.WasmOps().FromWasm[op]; form.Shape != ssa.Void {
			return "; write " + mnemonic(&ssa.Inst{Op: form.Op, Shape: form.Shape})
		}
		if shape, rest, _ := strings.Cut(name, "."); rest != "" {
			if _, ok := ssa.TypeNamed(shape); ok {
				name = rest
			}
		}
		for _, other := range otherSpellings {
			if strings.HasPrefix(name, other.start) {
				return "; " + other.advice
			}
		}
		break
	}
	return ""
}
