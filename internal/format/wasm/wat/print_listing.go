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
	imported := m.ImportedFuncs()
	listings := make([][]Line, len(indices))
	for i, index := range indices {
		// The text that is printed between two instructions belongs to the first of them.
		current := uint32(0)
		takeLines := func(next uint32) {
			p.flush()
			for text := range strings.Lines(strings.TrimPrefix(out.String(), "\n")) {
				listings[i] = append(listings[i], Line{Text: strings.TrimSuffix(text, "\n"), Offset: current})
			}
			out.Reset()
			current = next
		}
		p.beforeInstruction = takeLines
		p.defined[funcSpace] = index
		p.function(&m.Funcs[index-imported])
		takeLines(0)
	}
	return listings, p.err
}
