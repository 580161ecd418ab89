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
		if names[s.Name] = true; fault != "" {
			return InSymbol(m, s, "%s", fault)
		}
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
	case s.Name == "" || !utf8.ValidString(s.Name) || strings.Contains(s.Name, "\x00"):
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
	for _, item := range s.Items {
		if item.Kind != ssa.AddressItem {
			continue
		}
		if target := m.Symbols[item.Symbol]; target.Kind > ssa.DataSymbol {
			return fmt.Sprintf("the %v %q has no address", target.Kind, target.Name)
		} else if target.Kind == ssa.FuncSymbol && item.Bits[0] != 0 {
			return fmt.Sprintf("the address of the function %q cannot have an offset", target.Name)
		}
	}
	return ""
}

// portable checks what portable functions must hold to beyond their types.
func (c *checker) portable(b *ssa.Block) *Error {
	if !c.f.IsPortable() {
		return nil
	}
	for i := range b.Insts {
		if fault := c.portableFault(b, b.Insts[i], b.Insts[i+1:]); fault != "" {
			return c.failAt(i, "%s", fault)
		}
	}
	return nil
}

func (c *checker) portableFault(b *ssa.Block, v ssa.Value, rest []ssa.Value) string {
	f, symbols := c.f, c.f.Source.Module.Symbols
	switch inst := f.Inst(v); inst.Op {
	case ssa.GlobalSet:
		if symbols[inst.Index()].ReadOnly {
			return "the global is constant"
		}
	case ssa.StackMap:
		if next := f.Inst(rest[0]).Op; next != ssa.Call && next != ssa.CallAddress {
			return "a call must follow it directly"
		}
	case ssa.Invoke:
		if handler := b.Succs[1].Block; f.Inst(handler.Insts[len(f.Phis(handler))]).Op != ssa.Caught {
			return fmt.Sprintf("its handler, %s, must start with caught", c.label(handler))
		}
	case ssa.ReturnCall:
		if callee := symbols[inst.Index()]; callee.Variadic {
			return "a tail call cannot be variadic"
		} else if !slices.Equal(callee.Signature.Results, f.Signature.Results) {
			return fmt.Sprintf("the callee returns %v, but this function %v", callee.Signature.Results, f.Signature.Results)
		}
	case ssa.Call:
		callee := symbols[inst.Index()]
		if results := f.ResultTypes(rest); !slices.Equal(results, callee.Signature.Results) {
			return fmt.Sprintf("the callee returns %v, not %v", callee.Signature.Results, results)
		}
		for i, arg := range f.Args(v)[len(callee.Signature.Params):] {
			if t := f.TypeOf(arg); t == ssa.F32 || t == ssa.Ref {
				return fmt.Sprintf("operand %d is %v, which C cannot take as a variadic argument", len(callee.Signature.Params)+i, t)
			}
		}
	}
	return ""
}
