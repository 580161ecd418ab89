package lower

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// Most modules fill table 0 once, with their own functions, and use it only for indirect calls.
// Such a fixed table needs no storage in an instance. In its place the code has a call table for
// each function type that is called, with the same indices. An entry leads to the function if
// that has the type, and otherwise to a helper that traps. So a call checks only its index.

// noFunction is a null entry of a fixed table.
const noFunction = ^uint32(0)

// The call tables together may have this many entries, and one more for every two
// bytes of the module's code.
const callTableAllowance = 1 << 14

// FixedTable returns the content of table 0, or nil if the table is not fixed or its call tables
// would be too large. Lowered code never looks at a fixed table, so the runtime leaves it empty.
func FixedTable(m *validate.Module) []uint32 {
	if !hasPrivateTable(m) || !callTablesFit(m) {
		return nil
	}
	table := slices.Repeat([]uint32{noFunction}, int(m.TableTypes[0].Min))
	for i := range m.Elems {
		elem := &m.Elems[i]
		if elem.Mode != wasm.Active || elem.Table != 0 {
			continue
		}
		applied := applySegment(table, elem)
		if !applied {
			return nil
		}
	}
	if holdsImport := slices.Min(table) < m.Imported[wasm.ExternFunc]; holdsImport {
		return nil
	}
	return table
}

// hasPrivateTable reports whether table 0 starts out null, and only active segments and the
// module's indirect calls can reach it.
func hasPrivateTable(m *validate.Module) bool {
	if len(m.TableTypes) == 0 || m.Imported[wasm.ExternTable] > 0 {
		return false
	}
	if m.TableAccessed[0] || m.Tables[0].Init.Code != nil {
		return false
	}
	exportsTable := func(e wasm.Export) bool { return e.Kind == wasm.ExternTable && e.Index == 0 }
	return !slices.ContainsFunc(m.Exports, exportsTable)
}

// callTablesFit reports whether there would be call tables, and within their allowance.
func callTablesFit(m *validate.Module) bool {
	room := uint64(callTableAllowance)
	for i := range m.Funcs {
		room += uint64(len(m.Funcs[i].Body.Code) / 2)
	}
	var tables uint64
	for _, index := range m.RuntimeTypes {
		if m.Types[index].Kind == wasm.FuncKind {
			tables++
		}
	}
	size := m.TableTypes[0].Min
	return tables > 0 && size > 0 && size <= room/tables
}

// applySegment copies elem into table. It reports false if elem is not constant or does not fit.
func applySegment(table []uint32, elem *wasm.Elem) bool {
	offset, ok := soleInstruction(elem.Offset)
	isConstant := ok && (offset.Op == wasm.OpI32Const || offset.Op == wasm.OpI64Const)
	if !isConstant || offset.Value > uint64(len(table)) {
		return false
	}
	table = table[offset.Value:]
	if len(elem.Funcs)+len(elem.Exprs) > len(table) {
		return false
	}
	copy(table, elem.Funcs)
	for i, expr := range elem.Exprs {
		switch in, ok := soleInstruction(expr); {
		case ok && in.Op == wasm.OpRefFunc:
			table[i] = in.X
		case ok && in.Op == wasm.OpRefNull:
			table[i] = noFunction
		default:
			return false
		}
	}
	return true
}

// CallTarget returns what an indirect call of the given type calls at an index of
// the fixed table.
func (m *Module) CallTarget(typeIndex uint32, index int) machcode.Symbol {
	switch function := m.FixedTable[index]; {
	case function == noFunction:
		return machcode.HelperNullEntry
	case m.Canon[m.FuncTypes[function]].IsSubtypeOf(m.Canon[typeIndex]):
		return function
	}
	return machcode.HelperWrongType
}
