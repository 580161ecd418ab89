package shrink

import (
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// stalePrefixes start the names of the custom sections that hold code offsets, or
// lead to a file that does.
var stalePrefixes = []string{".debug_", "external_debug_info", "sourceMappingURL", "metadata.code.", "reloc."}

// dropStaleSections removes those sections from m, and returns their names.
func dropStaleSections(m *wasm.Module) (names []string) {
	m.Customs = slices.DeleteFunc(m.Customs, func(c wasm.Custom) bool {
		stale := slices.ContainsFunc(stalePrefixes, func(prefix string) bool { return strings.HasPrefix(c.Name, prefix) })
		if stale {
			names = append(names, c.Name)
		}
		return stale
	})
	return names
}

// renameSection gives m a name section for the new indices. A rewritten function
// keeps the names of its parameters; its other locals and its labels are new.
func (l *linker) renameSection(m *wasm.Module) {
	at := slices.IndexFunc(m.Customs, func(c wasm.Custom) bool { return c.Name == binary.NameSection })
	if at < 0 {
		return
	}
	names := binary.DecodeNames(m)
	for i := range l.functions {
		index := l.imported + uint32(i)
		if l.functions[i].rewritten {
			if old := names.Locals[index]; old != nil {
				names.Locals[index] = l.paramNames(index, old)
			}
			delete(names.Labels, index)
		}
		if len(names.Locals[index]) == 0 {
			delete(names.Locals, index)
		}
	}
	names.Funcs = renumbered(names.Funcs, l.numbers[funcs])
	names.Locals = renumbered(names.Locals, l.numbers[funcs])
	names.Labels = renumbered(names.Labels, l.numbers[funcs])
	names.Globals = renumbered(names.Globals, l.numbers[globals])
	names.Types = renumbered(names.Types, l.numbers[types])
	m.Customs[at].Bytes = binary.EncodeNames(names)
	if len(m.Customs[at].Bytes) == 0 {
		m.Customs = slices.Delete(m.Customs, at, at+1)
	}
}

// paramNames takes the names of a function's old locals, and returns those of its new parameters.
func (l *linker) paramNames(index uint32, locals map[uint32]string) map[uint32]string {
	names := map[uint32]string{}
	trimmed := l.trimmings[index]
	old := uint32(0)
	for param := range l.Signature(index).Params {
		for trimmed != nil && trimmed.params[old].removed {
			old++
		}
		if name, ok := locals[old]; ok {
			names[uint32(param)] = name
		}
		old++
	}
	return names
}

// renumbered returns the entries of what stays. Of merged ones, the first counts.
func renumbered[T any](entries map[uint32]T, n numbering) map[uint32]T {
	kept := map[uint32]T{}
	taken := map[uint32]bool{gone: true}
	for old, index := range n.indices {
		if entry, ok := entries[uint32(old)]; ok && !taken[index] {
			kept[index] = entry
		}
		taken[index] = true
	}
	return kept
}
