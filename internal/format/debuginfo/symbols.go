// Package debuginfo says where a module's code came from: the names of its functions and, if it has
// DWARF, files, lines and inlined calls. It reads nothing until it is asked. All text that it returns
// is safe to print.
//
// symbols.go has the Table that callers use, and the names. dwarf.go reads DWARF, and locate.go looks
// up an address in it.
package debuginfo

import (
	"fmt"
	"sort"
	"strconv"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A Table describes one module. It is safe for concurrent use.
type Table struct {
	module  *wasm.Module
	encoded []byte

	mu    sync.Mutex
	names map[uint32]string
	debug *debugInfo
}

// New returns the table of a valid module, given its binary too.
func New(m *wasm.Module, encoded []byte) *Table { return &Table{module: m, encoded: encoded} }

// A Location is a place in a source function.
type Location struct {
	Func, File   string
	Line, Column int // 0 if unknown
}

// DefinitionAt returns the index, among the module's definitions, of the function
// whose code includes an offset in the binary.
func (t *Table) DefinitionAt(offset uint32) int {
	funcs := t.module.Funcs
	next := sort.Search(len(funcs), func(i int) bool { return funcs[i].Offset > offset })
	return max(next-1, 0)
}

// CodeStart returns where the content of the code section starts in the binary, or zero.
func (t *Table) CodeStart() uint32 {
	start, _ := codeSection(t.encoded)
	return uint32(start)
}

// Name returns a function's name from the name section, or else from an export,
// demangled. It is empty if there is none.
func (t *Table) Name(function uint32) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.names == nil {
		t.names = funcNames(t.module)
	}
	return readable(t.names[function])
}

func funcNames(m *wasm.Module) map[uint32]string {
	names := binary.FuncNames(m)
	if names == nil {
		names = map[uint32]string{}
	}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternFunc && names[export.Index] == "" {
			names[export.Index] = export.Name
		}
	}
	return names
}

// Source returns what DWARF says of the instruction at an offset in the binary: its
// place, then that of each inlined call that led there. Damaged DWARF says nothing.
func (t *Table) Source(offset uint32) (locations []Location) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() {
		// debug/dwarf is documented to panic on some malformed input.
		if recover() != nil {
			t.debug = new(debugInfo)
			locations = nil
		}
	}()
	if t.debug == nil {
		t.debug = readDebugInfo(t.module, t.encoded)
	}
	return t.debug.locate(offset)
}

// The demangler's work can grow much faster than a name, so both its input and its output are bounded.
const (
	maxMangled       = 4096 // a name of this many bytes or more stays mangled
	maxDemangledBits = 12   // the binary logarithm of the length at which the demangler stops
)

// readable demangles a name, and makes it safe to print.
func readable(name string) string {
	if len(name) < maxMangled {
		name = demangle.Filter(name, demangle.MaxLength(maxDemangledBits))
	}
	return Printable(name)
}

// Printable cuts a guest's text to a sane length, and escapes whatever a terminal
// would act on.
func Printable(text string) string {
	quoted := strconv.Quote(fmt.Sprintf("%.1000s", text))
	return quoted[1 : len(quoted)-1]
}
