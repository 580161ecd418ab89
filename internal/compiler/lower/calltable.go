package lower

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// noFunction is a null entry of a fixed table.
const noFunction = ^uint32(0)

// The call tables together may have this many entries, and one more for every two
// bytes of the module's code.
const callTableAllowance = 1 << 14

// HasFixedTable reports whether m's lowered code never looks at table 0. The runtime
// then leaves that table empty.
func HasFixedTable(m *validate.Module) bool { return fixedTable(m) != nil }

// fixedTable returns the content of table 0, if only indirect calls can see it, it
// holds only the module's own functions, and call tables would not be too large.
func fixedTable(m *validate.Module) []uint32 {
	if len(m.TableTypes) == 0 || m.Imported[wasm.ExternTable] > 0 || m.TableAccessed[0] || m.Tables[0].Init.Code != nil ||
		slices.ContainsFunc(m.Exports, func(e wasm.Export) bool { return e.Kind == wasm.ExternTable && e.Index == 0 }) {
		return nil
	}
	room, types := uint64(callTableAllowance), uint64(0)
	for i := range m.Funcs {
		room += uint64(len(m.Funcs[i].Body.Code) / 2)
	}
	for _, index := range m.RuntimeTypes {
		if m.Types[index].Kind == wasm.FuncKind {
			types++
		}
	}
	size := m.TableTypes[0].Min
	if types == 0 || size == 0 || size > room/types {
		return nil
	}
	table := slices.Repeat([]uint32{noFunction}, int(size))
	for i := range m.Elems {
		if elem := &m.Elems[i]; elem.Mode == wasm.Active && elem.Table == 0 && !applySegment(table, elem) {
			return nil
		}
	}
	if slices.Min(table) < m.Imported[wasm.ExternFunc] {
		return nil
	}
	return table
}

// applySegment reports whether elem is constant and fits.
func applySegment(table []uint32, elem *wasm.Elem) bool {
	at, ok := only(elem.Offset)
	if !ok || at.Op != wasm.OpI32Const && at.Op != wasm.OpI64Const ||
		at.Value > uint64(len(table)) || len(elem.Funcs)+len(elem.Exprs) > len(table[at.Value:]) {
		return false
	}
	table = table[at.Value:]
	copy(table, elem.Funcs)
	for i, expr := range elem.Exprs {
		switch in, ok := only(expr); {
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
