package portable

import (
	"context"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
)

const memoryName = "memory"

// WasmModule returns a module that runs by itself, without what its exports do not need.
func WasmModule(ctx context.Context, m *ssa.Module, options WasmOptions) ([]byte, error) {
	u, err := newWasmUnit(m, options)
	if err != nil {
		return nil, err
	}
	if err := u.link(); err != nil {
		return nil, err
	}
	if err := u.compileBodies(ctx); err != nil {
		return nil, err
	}
	encoded, _, err := u.encode(ctx)
	return encoded, err
}

// link declares all that the exports need, and gives every function and all data an address.
func (u *wasmUnit) link() (err error) {
	m := u.Module
	if i, taken := m.Find(memoryName); taken && m.Symbols[i].Linkage == ssa.Exported {
		return checkReserved(m, memoryName)
	}
	overflow := u.addSupport()
	u.usage = survey(m, isExported)
	u.used[overflow] = u.stack

	stackTop := uint64(legalize.UnusedMemory)
	if u.stack {
		u.StackLimit = legalize.UnusedMemory
		stackTop += alignUp(u.options.StackSize, stackAlign)
	}
	stackPointer := &ssa.Symbol{Name: stackPointerName, Kind: ssa.GlobalSymbol, Linkage: ssa.Exported, Type: ssa.Ptr}
	stackPointer.Bits[0] = stackTop
	u.declare(stackPointer)
	u.StackOverflow = u.Index[overflow]

	u.Address = make([]uint64, len(m.Symbols))
	u.fillTable()
	u.data, err = layOutData(m, u.Ptr)
	if err != nil {
		return err
	}
	if err := u.fillMemory(stackTop); err != nil {
		return err
	}
	u.addExports()
	u.addNames()
	return nil
}

func isExported(s *ssa.Symbol) bool { return s.Linkage == ssa.Exported }

// addSupport adds the functions of wasm_support.go, and returns the one that reports an overflow
// of the stack.
func (u *wasmUnit) addSupport() (overflow uint32) {
	if needs := survey(u.Module, isExported); needs.stack && needs.ops[ssa.Throw] {
		guardExports(u.Module)
	}
	addStart(u.Module)
	return include(u.Module, stackOverflow, nil)
}

// fillTable puts the functions whose address is taken in the table. Entry 0 stays null, for the
// null pointer.
func (u *wasmUnit) fillTable() {
	const first = 1
	if !u.needsTable() {
		return
	}
	limits := u.limits(uint64(first + len(u.pointees)))
	limits.Max = limits.Min
	limits.HasMax = true
	u.out.Tables = []wasm.Table{{Type: wasm.TableType{Elem: wasm.FuncRef, Limits: limits}}}
	elem := wasm.Elem{Offset: u.pointer(first), Type: wasm.Ref(wasm.HeapFunc, false)}
	for i, symbol := range u.pointees {
		u.Address[symbol] = uint64(first + i)
		elem.Funcs = append(elem.Funcs, u.Index[symbol])
	}
	if len(elem.Funcs) > 0 {
		u.out.Elems = []wasm.Elem{elem}
	}
}

// addExports exports data as a constant global that holds its address, as wasm-ld does.
func (u *wasmUnit) addExports() {
	u.out.Exports = []wasm.Export{{Name: memoryName, Kind: wasm.ExternMemory}}
	importedGlobals := 0
	for _, entry := range u.out.Imports {
		if entry.Kind == wasm.ExternGlobal {
			importedGlobals++
		}
	}
	for i, s := range u.Module.Symbols {
		if s.Linkage != ssa.Exported {
			continue
		}
		entry := wasm.Export{Name: s.Name, Kind: externKinds[s.Kind], Index: u.Index[i]}
		if s.Kind == ssa.DataSymbol {
			entry.Kind = wasm.ExternGlobal
			entry.Index = uint32(importedGlobals + len(u.out.Globals))
			global := wasm.Global{Type: wasm.GlobalType{Type: u.ValType(ssa.Ptr)}, Init: u.pointer(u.Address[i])}
			u.out.Globals = append(u.out.Globals, global)
		}
		u.out.Exports = append(u.out.Exports, entry)
	}
}

func (u *wasmUnit) addNames() {
	names := binary.Names{Funcs: map[uint32]string{}, Globals: map[uint32]string{}, Tags: map[uint32]string{}}
	byKind := [...]map[uint32]string{ssa.FuncSymbol: names.Funcs, ssa.GlobalSymbol: names.Globals, ssa.TagSymbol: names.Tags}
	for i, s := range u.Module.Symbols {
		if u.used[i] && s.Kind != ssa.DataSymbol {
			byKind[s.Kind][u.Index[i]] = s.Name
		}
	}
	if content := binary.EncodeNames(&names); len(content) > 0 {
		u.out.Customs = []wasm.Custom{{Name: binary.NameSection, Bytes: content, After: wasm.SectionData}}
	}
}
