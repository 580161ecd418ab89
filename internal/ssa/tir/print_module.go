package tir

import (
	"strconv"

	"github.com/tamarack/tamarack/internal/ssa"
)

// PrintModule returns the text of m, which need not verify.
func PrintModule(m *ssa.Module) string {
	var p printer
	p.printf("%s %d\n", magic, version)
	for i, s := range m.Symbols {
		// Blank lines set off the header and each function's body.
		if i == 0 || s.Func != nil || m.Symbols[i-1].Func != nil {
			p.write("\n")
		}
		if s.Linkage != ssa.Local {
			p.write(linkages[s.Linkage] + " ")
		}
		if s.Func != nil {
			p.write(Print(s.Func))
		} else {
			p.declaration(m, s)
		}
	}
	return string(p.out)
}

func (p *printer) declaration(m *ssa.Module, s *ssa.Symbol) {
	if s.ReadOnly {
		p.write("const ")
	}
	p.write(keywords[s.Kind] + " " + SymbolName(s.Name))
	switch defined := s.Linkage != ssa.Imported; {
	case s.Kind == ssa.GlobalSymbol:
		p.write(": " + s.Type.String())
		if defined {
			p.write(" = ")
			p.literal(s.Type, s.Bits, s.Type)
		}
	case s.Kind != ssa.DataSymbol:
		p.write("(")
		p.types(s.Signature.Params)
		if s.Variadic {
			p.separate(len(s.Signature.Params))
			p.write("...")
		}
		p.write(")")
		p.results(s.Signature.Results)
	case defined:
		if s.Align != 0 {
			p.printf(" align=%d", s.Align)
		}
		p.write(" {")
		p.items(m, s.Items)
		p.write(" }")
	}
	if s.Origin != nil {
		p.printf(" from %q %q", s.Origin[0], s.Origin[1])
	}
	p.write("\n")
}

func (p *printer) items(m *ssa.Module, items []ssa.Item) {
	for i, item := range items {
		// A run of scalars has its type only once, and no commas.
		isScalar := item.Kind == ssa.NumberItem && item.Shape != ssa.V128
		continuesRun := isScalar && i > 0 && items[i-1].Shape == item.Shape
		bare := ssa.Void
		if continuesRun {
			bare = item.Shape
		} else if i > 0 {
			p.write(",")
		}
		p.write(" ")
		switch item.Kind {
		case ssa.BytesItem:
			p.out = strconv.AppendQuote(p.out, string(item.Bytes))
		case ssa.ZerosItem:
			p.printf("zeros %d", item.Bits[0])
		case ssa.NumberItem:
			p.literal(item.Shape, item.Bits, bare)
		case ssa.AddressItem:
			p.write("address " + SymbolName(m.Symbols[item.Symbol].Name))
			if item.Bits[0] != 0 {
				p.printf(" %+d", int64(item.Bits[0]))
			}
		}
	}
}
