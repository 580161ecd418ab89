package wat

import (
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A Line is one line of a function's text.
type Line struct {
	Text   string
	Offset uint32 // of its instruction in the module, or 0 before the first
}

// ListFuncs returns the lines that Print has for each of the given functions,
// which m must define.
func ListFuncs(m *wasm.Module, indices []uint32) ([][]Line, error) {
	var out strings.Builder
	p := printer{w: &out, module: m}
	p.findNames()
	listings, imported := make([][]Line, len(indices)), m.ImportedFuncs()
	for i, index := range indices {
		current := uint32(0)
		p.beforeInstruction = func(next uint32) {
			p.flush()
			for text := range strings.Lines(strings.TrimPrefix(out.String(), "\n")) {
				listings[i] = append(listings[i], Line{strings.TrimSuffix(text, "\n"), current})
			}
			out.Reset()
			current = next
		}
		p.defined[funcSpace] = index
		p.function(&m.Funcs[index-imported])
		p.beforeInstruction(0)
	}
	return listings, p.err
}
