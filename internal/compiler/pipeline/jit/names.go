package jit

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// symbolNames holds the names that a module gives its functions.
type symbolNames map[uint32]string

// namesOf returns the names in m's name section. The result is never nil.
func namesOf(m *validate.Module) symbolNames {
	names := symbolNames{}
	maps.Copy(names, binary.FuncNames(m.Module))
	return names
}

var helperNames = [machcode.NumHelpers]string{
	machcode.HelperMove - machcode.FirstHelper:      "move",
	machcode.HelperFill - machcode.FirstHelper:      "fill",
	machcode.HelperNullEntry - machcode.FirstHelper: "null_entry",
	machcode.HelperWrongType - machcode.FirstHelper: "wrong_type",
	machcode.TrapStub - machcode.FirstHelper:        "trap",
}

func (names symbolNames) of(symbol machcode.Symbol) string {
	name, named := names[symbol]
	switch {
	case symbol >= machcode.FirstCallTable:
		return fmt.Sprint("tamarack.call_table", symbol-machcode.FirstCallTable)
	case symbol >= machcode.FirstHelper:
		return "tamarack." + helperNames[symbol-machcode.FirstHelper]
	case named:
		return name
	}
	return fmt.Sprint("func", symbol)
}

// label returns a symbol's name, in quotes unless it is one printable word.
func (names symbolNames) label(symbol machcode.Symbol) string {
	name := names.of(symbol)
	quoted := strconv.Quote(name)
	isOneWord := name != "" && !strings.Contains(name, " ")
	isPrintable := quoted == `"`+name+`"`
	if !isOneWord || !isPrintable {
		return quoted
	}
	return name
}
