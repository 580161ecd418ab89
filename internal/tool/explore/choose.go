package explore

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// A Module is a module with the names of its functions.
type Module struct {
	*validate.Module
	symbols *debuginfo.Table
	names   map[uint32]string // as stack traces have them, or else of an import
	mangled map[uint32]string // as the name section has them
	exports map[string]uint32
	// Memory bounds what making a page takes.
	Memory budget.Limit
}

// New takes a module that was decoded from the binary format.
func New(valid *validate.Module) *Module {
	m := &Module{
		Module:  valid,
		symbols: debuginfo.New(valid.Module, nil),
		names:   map[uint32]string{},
		mangled: binary.FuncNames(valid.Module),
		exports: map[string]uint32{},
	}
	for _, imp := range valid.Imports {
		if imp.Kind == wasm.ExternFunc {
			m.names[uint32(len(m.names))] = debuginfo.Printable(imp.Module + "." + imp.Name)
		}
	}
	for index := range uint32(len(m.FuncTypes)) {
		if name := m.symbols.Name(index); name != "" {
			m.names[index] = name
		}
	}
	for _, export := range valid.Exports {
		if export.Kind == wasm.ExternFunc {
			m.exports[export.Name] = export.Index
		}
	}
	return m
}

func (m *Module) firstDefined() uint32 { return m.Imported[wasm.ExternFunc] }

func (m *Module) code(function uint32) wasm.Expr { return m.Funcs[function-m.firstDefined()].Body }

// Name returns a function's name, which is safe to print.
func (m *Module) Name(function uint32) string {
	return cmp.Or(m.names[function], fmt.Sprint("func", function))
}

// Choose returns the function with the given index or name, or for an empty choice
// the one that most likely holds the program's own work.
func (m *Module) Choose(choice string) (uint32, error) {
	if len(m.Funcs) == 0 {
		return 0, errors.New("the module defines no function")
	}
	if choice == "" {
		return m.principal(), nil
	}
	first := m.firstDefined()
	last := uint32(len(m.FuncTypes) - 1)
	found := m.named(choice)
	index, err := strconv.ParseUint(choice, 10, 64)
	isNumber := err == nil
	if isNumber && index <= uint64(last) {
		found = []uint32{uint32(index)}
	}
	switch {
	case len(found) == 0 && isNumber:
		return 0, fmt.Errorf("there is no function %d; the module defines %d to %d", index, first, last)
	case len(found) == 0:
		return 0, fmt.Errorf("no function is named %q; %s", choice, m.suggest(choice))
	case len(found) > 1:
		return 0, fmt.Errorf("several functions are named %q; choose by index:%s", choice, m.list(found))
	case found[0] < first:
		return 0, fmt.Errorf("function %d (%s) is imported, and has no code here", found[0], m.Name(found[0]))
	}
	return found[0], nil
}

// named returns the functions of that name, or else the one exported under it.
func (m *Module) named(name string) (found []uint32) {
	for index, other := range m.names {
		if other == name || m.mangled[index] == name {
			found = append(found, index)
		}
	}
	if index, ok := m.exports[name]; ok && found == nil {
		return []uint32{index}
	}
	slices.Sort(found)
	return found
}

// mains are the names that Go and clang give to a program's main function, before
// those of their wrappers.
var mains = []string{"main.main", "__main_argc_argv", "__original_main", "main"}

// principal returns main, or else the largest export, or else the largest function.
func (m *Module) principal() uint32 {
	imported := func(function uint32) bool { return function < m.firstDefined() }
	for _, name := range mains {
		if found := slices.DeleteFunc(m.named(name), imported); len(found) > 0 {
			return found[0]
		}
	}
	candidates := slices.DeleteFunc(slices.Sorted(maps.Values(m.exports)), imported)
	if len(candidates) == 0 {
		for i := range m.Funcs {
			candidates = append(candidates, m.firstDefined()+uint32(i))
		}
	}
	return slices.MaxFunc(candidates, func(f, g uint32) int { return cmp.Compare(len(m.code(f).Code), len(m.code(g).Code)) })
}

// suggest lists the names that hold the wanted one, or else come closest to it.
func (m *Module) suggest(wanted string) string {
	distances := map[uint32]int{}
	for index, name := range m.names {
		if index >= m.firstDefined() {
			distances[index] = distanceWithin(strings.ToLower(wanted), strings.ToLower(name))
		}
	}
	if len(distances) == 0 {
		return fmt.Sprintf("the module names none, so choose an index from %d to %d", m.firstDefined(), len(m.FuncTypes)-1)
	}
	nearestFirst := slices.SortedFunc(maps.Keys(distances), func(f, g uint32) int {
		return cmp.Or(distances[f]-distances[g], len(m.names[f])-len(m.names[g]), cmp.Compare(f, g))
	})
	return "the nearest are:" + m.list(nearestFirst)
}

func (m *Module) list(functions []uint32) (lines string) {
	const most = 8
	for _, index := range functions[:min(len(functions), most)] {
		lines += fmt.Sprintf("\n%8d  %s", index, m.Name(index))
	}
	return lines
}

// distanceWithin returns the fewest edits that turn part into a substring of whole. It is
// the usual table of edit distances, a row at a time, in which a match may start and end anywhere.
func distanceWithin(part, whole string) int {
	row := make([]int, len(whole)+1)
	for i := range len(part) {
		diagonal := row[0]
		row[0]++
		for j := range len(whole) {
			replacing := diagonal
			if part[i] != whole[j] {
				replacing++
			}
			diagonal = row[j+1]
			row[j+1] = min(replacing, row[j]+1, row[j+1]+1)
		}
	}
	return slices.Min(row)
}
