package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A store has one counter of fuel, which its instances take turns to hold. Code must read it with
// ssa.FuelClaim wherever Go or another instance may have run since the last read. Elsewhere the
// cheaper ssa.FuelGet will do. This file finds out which is which.

// findEntries marks the functions that Go or another instance may call.
func (m *Module) findEntries() {
	m.entries = slices.Repeat([]bool{m.mayLeakFunctions()}, len(m.FuncTypes))
	for _, function := range m.RefFuncs {
		m.entries[function] = true
	}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternFunc {
			m.entries[export.Index] = true
		}
	}
	if m.HasStart {
		m.entries[m.Start] = true
	}
	m.tailCalls = slices.ContainsFunc(m.Summaries, func(s validate.Summary) bool { return s&validate.TailCalls != 0 })
}

// mayLeakFunctions reports whether a table, a global or a passive segment could let outside code
// have a reference to any of the module's functions.
func (m *Module) mayLeakFunctions() bool {
	isRef := func(g wasm.GlobalType) bool { return g.Type.IsRef() }
	isPassive := func(e wasm.Elem) bool { return e.Mode == wasm.Passive }
	tablesArePrivate := len(m.TableTypes) == 0 || len(m.TableTypes) == 1 && m.options.FixedTable
	return !tablesArePrivate || slices.ContainsFunc(m.GlobalTypes, isRef) || slices.ContainsFunc(m.Elems, isPassive)
}

// mayReturnFromOutside reports whether the code that returns from a call may be Go's or
// another instance's. A callee that makes tail calls could have gone anywhere.
func (m *Module) mayReturnFromOutside(call ssa.Inst) bool {
	switch call.Op {
	case ssa.Call:
		imported := m.Imported[wasm.ExternFunc]
		return call.Index() < imported || m.Summaries[call.Index()-imported]&validate.TailCalls != 0
	case ssa.CallIndirect:
		throughFixedTable := call.Imm == 0 && m.options.FixedTable
		return !throughFixedTable || m.tailCalls
	}
	return true
}
