package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A wasm block with several results must name a function type of its module. The back end makes
// such a block only to receive the payload of an exception.

// DeclareBlockTypes adds to m the types that ExnIs and ExnGet need for the tags
// with several values, unless it has them.
func DeclareBlockTypes(m *wasm.Module) {
	tags := slices.Clone(m.Tags)
	for _, entry := range m.Imports {
		if entry.Kind == wasm.ExternTag {
			tags = append(tags, entry.Type)
		}
	}
	m.Types = slices.Clip(m.Types)
	byResults := blockTypesOf(m)
	seen := make([]bool, len(m.Types))
	for _, tag := range tags {
		payload := m.Types[tag].Func.Params
		if seen[tag] || len(payload) < 2 {
			continue
		}
		seen[tag] = true
		key := keyOf(payload)
		if _, declared := byResults[key]; !declared {
			byResults[key] = uint32(len(m.Types))
			m.Types = append(m.Types, wasm.DefType{Final: true, Func: wasm.FuncType{Results: payload}})
		}
	}
}

func keyOf(results []wasm.ValType) string { return wasm.FuncType{Results: results}.String() }

// blockTypesOf maps each list of several results to the first type that returns it and has no
// parameters.
func blockTypesOf(m *wasm.Module) map[string]uint32 {
	byResults := map[string]uint32{}
	for i, t := range slices.Backward(m.Types) {
		if t.Kind == wasm.FuncKind && len(t.Func.Params) == 0 && len(t.Func.Results) > 1 {
			byResults[keyOf(t.Func.Results)] = uint32(i)
		}
	}
	return byResults
}

// blockGiving returns the instruction that opens a block with the given results.
func (b *Backend) blockGiving(results ...wasm.ValType) instr {
	switch len(results) {
	case 0:
		return instr{op: wasm.OpBlock}
	case 1:
		return instr{op: wasm.OpBlock, y: uint64(results[0])}
	}
	const freeResults = 8 // The instruction's own size pays for these.
	b.f.Meter.Spend(budget.Operands, len(results)-freeResults)
	types := &b.module.blockTypes
	types.once.Do(func() { types.byResults = blockTypesOf(b.module.Module.Module) })
	index, declared := types.byResults[keyOf(results)]
	if !declared {
		refuse("the module lacks the type of a block that gives %v", results)
	}
	return instr{op: wasm.OpBlock, lane: typeIndex, x: index}
}
