package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Every try_table lies within the code of one operation, so that the later stages
// know nothing of exceptions. A block cannot see the stack below it, so these
// operations take their operands from locals. WebAssembly looks into an exception
// only by catching it: ExnIs throws it again, to a handler right there, and reads
// the payload for the block that it guards. An ExnGet elsewhere does so itself.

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
	giving, seen := typesGiving(m), make([]bool, len(m.Types))
	for _, tag := range tags {
		payload := m.Types[tag].Func.Params
		if seen[tag] || len(payload) < 2 {
			continue
		}
		seen[tag] = true
		if _, declared := giving[keyOf(payload)]; !declared {
			giving[keyOf(payload)] = uint32(len(m.Types))
			m.Types = append(m.Types, wasm.DefType{Final: true, Func: wasm.FuncType{Results: payload}})
		}
	}
}

func keyOf(results []wasm.ValType) string { return wasm.FuncType{Results: results}.String() }

// typesGiving returns the first type that takes nothing for each list of several results.
func typesGiving(m *wasm.Module) map[string]uint32 {
	giving := map[string]uint32{}
	for i, t := range slices.Backward(m.Types) {
		if t.Kind == wasm.FuncKind && len(t.Func.Params) == 0 && len(t.Func.Results) > 1 {
			giving[keyOf(t.Func.Results)] = uint32(i)
		}
	}
	return giving
}

func (b *Backend) blockGiving(results ...wasm.ValType) instr {
	switch len(results) {
	case 0:
		return instr{op: wasm.OpBlock}
	case 1:
		return instr{op: wasm.OpBlock, y: uint64(results[0])}
	}
	const usual = 8
	b.f.Meter.Spend(budget.Operands, len(results)-usual)
	types := &b.module.blockTypes
	types.once.Do(func() { types.giving = typesGiving(b.module.Module.Module) })
	index, declared := types.giving[keyOf(results)]
	if !declared {
		refuse("the module lacks the type of a block that gives %v", results)
	}
	return instr{op: wasm.OpBlock, lane: typeIndex, x: index}
}

// try wraps the snippet, run on args, in a try_table inside the given block.
func (b *Backend) try(block instr, args []ssa.Value, last instr, clauses ...wasm.Catch) {
	head := []instr{block, {op: wasm.OpTryTable, x: uint32(store(&b.catches, clauses...).first), y: uint64(len(clauses))}}
	for _, arg := range args {
		head = b.appendFetch(head, arg)
	}
	b.snippet = append(slices.Insert(b.snippet, 0, head...), instr{op: wasm.OpEnd}, last, instr{op: wasm.OpEnd})
}

// appendFetch appends what pushes v when it cannot come by way of the stack.
func (b *Backend) appendFetch(code []instr, v ssa.Value) []instr {
	switch info := &b.values[v]; {
	case info.constant:
		return append(code, b.constant(v))
	case b.f.Inst(v).Op == ssa.Invalid && info.typ.IsRef() && !info.typ.Nullable():
		// A local would lose what argsOf has just restored.
		op := &b.operations[info.operation]
		return append(append(code, get(b.operands[op.operands.first])), part(b.snippets, op.code)...)
	}
	return append(code, get(v))
}

var catchAllRef = wasm.Catch{All: true, Ref: true}

// selectInvoke wraps the call in the snippet so that it gives null or what it has
// thrown, and ends the block with a branch on that.
func (b *Backend) selectInvoke(args []ssa.Value) {
	handler := b.selecting.Succs[1].Block
	caught := handler.Insts[len(b.f.Phis(handler))]
	if b.f.Inst(caught).Op != ssa.Caught {
		caught = b.fresh(ssa.Ref, wasm.ExnRef)
	}
	b.try(b.blockGiving(wasm.ExnRef), args, null(wasm.ExnRef), catchAllRef)
	b.define(caught, writesGlobal, nil, b.snippet...)
	b.define(ssa.None, ordered, []ssa.Value{caught}, instr{op: wasm.OpRefIsNull})
}

func (b *Backend) selectException(insts []ssa.Value) int {
	v := insts[0]
	inst, args, unreachable := *b.f.Inst(v), b.argsOf(v), instr{op: wasm.OpUnreachable}
	if inst.Op == ssa.ExnNew {
		throw := instr{op: wasm.OpThrow, x: inst.Index()}
		if next := b.f.Inst(insts[1]); next.Op == ssa.Throw && next.Args[0] == v {
			b.define(ssa.None, ordered, args, throw)
			return 2
		}
		b.snippet = append(b.snippet[:0], throw)
		b.try(b.blockGiving(wasm.ExnRef), args, unreachable, catchAllRef)
		b.define(v, ordered, nil, b.snippet...)
		return 1
	}
	if b.values[v].operation != noOperation {
		return 1 // the ExnIs that leads here has read it
	}
	payload, matching := b.module.payload(inst.Index()), wasm.Catch{Tag: inst.Index()}
	b.snippet = append(b.snippet[:0], instr{op: wasm.OpThrowRef})
	if inst.Op == ssa.ExnGet {
		reads := b.payloadReads(&inst, insts)
		b.try(b.blockGiving(payload...), args, unreachable, matching)
		b.takeResults(len(payload), reads)
		b.define(ssa.None, ordered, nil, b.snippet...)
		return len(reads)
	}
	b.try(b.blockGiving(payload...), args, unreachable, matching, wasm.Catch{All: true, Label: 1})
	if next := b.f.Inst(insts[1]); next.Op == ssa.Branch && next.Args[0] == v {
		if matched := b.selecting.Succs[0].Block; len(matched.Preds) == 1 {
			b.takeResults(len(payload), b.payloadReads(&inst, matched.Insts))
		}
	}
	b.snippet = append(slices.Insert(b.snippet, 0, b.blockGiving(wasm.I32), b.blockGiving()),
		i32Const(1), instr{op: wasm.OpBr, x: 1}, instr{op: wasm.OpEnd}, i32Const(0), instr{op: wasm.OpEnd})
	b.define(v, ordered, nil, b.snippet...)
	return 1
}

// payloadReads returns the first instructions, as far as they read in order the
// payload of the exception and tag that like names.
func (b *Backend) payloadReads(like *ssa.Inst, insts []ssa.Value) []ssa.Value {
	for n, least := 0, uint64(0); ; n++ {
		next := b.f.Inst(insts[n])
		if next.Op != ssa.ExnGet || next.Args != like.Args || next.Index() != like.Index() || next.Imm < least {
			return insts[:n]
		}
		least = next.Imm + 1
	}
}
