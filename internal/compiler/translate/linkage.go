package translate

import (
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// findEntries marks the functions that Go or another instance may call.
func (m *Module) findEntries() {
	isRef := func(g wasm.GlobalType) bool { return g.Type.IsRef() }
	isPassive := func(e wasm.Elem) bool { return e.Mode == wasm.Passive }
	sealed := (len(m.TableTypes) == 0 || len(m.TableTypes) == 1 && m.options.FixedTable) &&
		!slices.ContainsFunc(m.GlobalTypes, isRef) && !slices.ContainsFunc(m.Elems, isPassive)
	m.entries = slices.Repeat([]bool{!sealed}, len(m.FuncTypes))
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

// mayReturnFromOutside reports whether what returns from a call may be Go or
// another instance.
func (m *Module) mayReturnFromOutside(call ssa.Inst) bool {
	switch imported := m.Imported[wasm.ExternFunc]; call.Op {
	case ssa.Call:
		return call.Index() < imported || m.Summaries[call.Index()-imported]&validate.TailCalls != 0
	case ssa.CallIndirect:
		return call.Imm != 0 || !m.options.FixedTable || m.tailCalls
	}
	return true
}
