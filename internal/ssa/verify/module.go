package verify

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// Module returns an *Error if m or one of its functions is not well-formed.
func Module(m *ssa.Module) error {
	names := make(map[string]bool, len(m.Symbols))
	for _, s := range m.Symbols {
		fault := symbolFault(m, s)
		if names[s.Name] {
			fault = "another symbol has its name"
		}
		if fault != "" {
			return InSymbol(m, s, "%s", fault)
		}
		names[s.Name] = true
	}
	for _, s := range m.Symbols {
		if s.Func != nil {
			if err := Func(s.Func); err != nil {
				return err
			}
		}
	}
	return nil
}

func symbolFault(m *ssa.Module, s *ssa.Symbol) string {
	imported := s.Linkage == ssa.Imported
	types := slices.Concat(s.Signature.Params, s.Signature.Results)
	if s.Kind == ssa.GlobalSymbol {
		types = append(types, s.Type)
	}
	if i := slices.IndexFunc(types, func(t ssa.Type) bool { return !typing.Passed.Has(t) }); i >= 0 {
		return fmt.Sprintf("it cannot have the type %v; expected %v", types[i], typing.Passed)
	}
	switch {
	case s.Name == "", !utf8.ValidString(s.Name), strings.Contains(s.Name, "\x00"):
		return "a name must be UTF-8, without a zero byte, and not empty"
	case s.Origin != nil && (!imported || s.Kind == ssa.DataSymbol):
		return "only an imported function, global or tag comes from a wasm module"
	case s.Origin != nil && (!utf8.ValidString(s.Origin[0]) || !utf8.ValidString(s.Origin[1])):
		return "the names of its import must be UTF-8"
	case s.Variadic && !imported:
		return "only an import can be variadic"
	case s.Kind == ssa.FuncSymbol && !imported && s.Func == nil:
		return "it has no body"
	case imported && (s.Func != nil || len(s.Items) > 0):
		return "an import cannot have content"
	case s.Kind == ssa.TagSymbol && len(s.Signature.Results) > 0:
		return "a tag has no results"
	case s.Type == ssa.Ref && s.Bits != [2]uint64{}:
		return "a reference can only start as null"
	case s.Align != 0 && !isAlignment(s.Align):
		return badAlignment
	}
	return addressFault(m, s.Items)
}

// addressFault checks the addresses among the items of data.
func addressFault(m *ssa.Module, items []ssa.Item) string {
	for _, item := range items {
		if item.Kind != ssa.AddressItem {
			continue
		}
		target := m.Symbols[item.Symbol]
		if target.Kind != ssa.FuncSymbol && target.Kind != ssa.DataSymbol {
			return fmt.Sprintf("the %v %q has no address", target.Kind, target.Name)
		}
		if offset := item.Bits[0]; target.Kind == ssa.FuncSymbol && offset != 0 {
			return fmt.Sprintf("the address of the function %q cannot have an offset", target.Name)
		}
	}
	return ""
}
