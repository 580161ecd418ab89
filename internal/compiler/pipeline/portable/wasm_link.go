package portable

import (
	"bytes"
	"context"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// The memory of a linked module holds, from address 0 up: nothing, the shadow stack
// if anything needs it, the data that is not zero, the data that is, and from
// heapBaseName on whatever the program likes.
const (
	memoryName   = "memory"
	heapBaseName = "__heap_base"
	stackAlign   = 16

	// MaxStackSize leaves a 32-bit memory room for any data.
	MaxStackSize = 1 << 31
)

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

func (u *wasmUnit) link() (err error) {
	m := u.Module
	if i, taken := m.Find(memoryName); taken && m.Symbols[i].Linkage == ssa.Exported {
		return checkReserved(m, memoryName)
	}
	isExported := func(s *ssa.Symbol) bool { return s.Linkage == ssa.Exported }
	if u.usage = survey(m, isExported); u.stack && u.ops[ssa.Throw] {
		guardExports(m)
	}
	addStart(m)
	overflow := include(m, stackOverflow, nil)
	u.usage = survey(m, isExported)
	u.used[overflow] = u.stack

	top := uint64(legalize.UnusedMemory)
	if u.stack {
		u.StackLimit, top = top, top+alignUp(u.options.StackSize, stackAlign)
	}
	u.declare(&ssa.Symbol{Name: stackPointerName, Kind: ssa.GlobalSymbol, Linkage: ssa.Exported, Type: ssa.Ptr, Bits: [2]uint64{top}})
	u.StackOverflow, u.Address = u.Index[overflow], make([]uint64, len(m.Symbols))
	u.fillTable()
	if u.data, err = layOutData(m, u.Ptr); err != nil {
		return err
	}
	if err := u.fillMemory(top); err != nil {
		return err
	}
	u.export()
	u.name()
	return nil
}

// fillTable leaves entry 0 null, for the null pointer.
func (u *wasmUnit) fillTable() {
	if !u.needsTable() {
		return
	}
	limits := u.limits(uint64(1 + len(u.pointees)))
	limits.Max, limits.HasMax = limits.Min, true
	u.out.Tables = []wasm.Table{{Type: wasm.TableType{Elem: wasm.FuncRef, Limits: limits}}}
	elem := wasm.Elem{Offset: u.constant(ssa.Ptr, [2]uint64{1}), Type: wasm.Ref(wasm.HeapFunc, false)}
	for i, symbol := range u.pointees {
		u.Address[symbol], elem.Funcs = uint64(1+i), append(elem.Funcs, u.Index[symbol])
	}
	if len(elem.Funcs) > 0 {
		u.out.Elems = []wasm.Elem{elem}
	}
}

// fillMemory places the data from an address on.
func (u *wasmUnit) fillMemory(next uint64) error {
	var placed []int
	for _, zero := range [...]bool{false, true} {
		for i, s := range u.Module.Symbols {
			if im := &u.data.images[i]; u.used[i] && s.Kind == ssa.DataSymbol && s.Linkage != ssa.Imported && im.isZero() == zero {
				u.Address[i], placed = alignUp(next, im.align), append(placed, i)
				next = u.Address[i] + im.size
			}
		}
	}
	next = alignUp(next, stackAlign)
	for i, s := range u.Module.Symbols {
		if u.used[i] && s.Kind == ssa.DataSymbol && s.Linkage == ssa.Imported {
			if u.Address[i] = next; s.Name != heapBaseName {
				return verify.InSymbol(u.Module, s, "a linked module can import no data but %s; build an object, and link it with the definition", heapBaseName)
			}
		}
	}
	memory := wasm.MemoryType{Limits: u.limits(alignUp(next, pageSize) / pageSize)}
	if u.ops[ssa.AtomicWait] { // which traps on any other memory
		memory.Shared, memory.HasMax, memory.Max = true, true, 1<<32/pageSize
	}
	u.out.Memories = []wasm.MemoryType{memory}
	return u.addSegments(placed)
}

func (u *wasmUnit) addSegments(symbols []int) error {
	// A gap is left out if that saves more than a segment costs, and engines take another.
	const leastGap, mostSegments = 16, 10_000
	var start uint64
	for _, i := range symbols {
		im := &u.data.images[i]
		for _, a := range im.addresses {
			for n := range u.Ptr.Size() {
				im.bytes[a.offset+uint64(n)] = byte((u.Address[a.symbol] + uint64(a.addend)) >> (8 * n))
			}
		}
		content, last := bytes.TrimRight(im.bytes, "\x00"), len(u.out.Datas)-1
		switch {
		case len(content) == 0:
		case last < 0 || u.Address[i]-start > uint64(len(u.out.Datas[last].Bytes))+leastGap && last < mostSegments:
			start = u.Address[i]
			u.out.Datas = append(u.out.Datas, wasm.Data{Offset: u.constant(ssa.Ptr, [2]uint64{start}), Bytes: content})
		default:
			segment, offset := &u.out.Datas[last], u.Address[i]-start
			if err := u.data.spellZeros(i, offset-uint64(len(segment.Bytes))); err != nil {
				return err
			}
			segment.Bytes = append(padded(segment.Bytes, offset), content...)
		}
	}
	return nil
}

// export shows data as a constant global that holds its address, as wasm-ld does.
func (u *wasmUnit) export() {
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
			entry.Kind, entry.Index = wasm.ExternGlobal, uint32(importedGlobals+len(u.out.Globals))
			u.out.Globals = append(u.out.Globals, wasm.Global{
				Type: wasm.GlobalType{Type: u.ValType(ssa.Ptr)}, Init: u.constant(ssa.Ptr, [2]uint64{u.Address[i]}),
			})
		}
		u.out.Exports = append(u.out.Exports, entry)
	}
}

func (u *wasmUnit) name() {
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
