package portable

import (
	"context"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// WasmObject returns a relocatable object for wasm-ld.
func WasmObject(ctx context.Context, m *ssa.Module, options WasmOptions) ([]byte, error) {
	u, err := newWasmUnit(m, options)
	if err != nil {
		return nil, err
	}
	segments, err := u.declareObject()
	if err != nil {
		return nil, err
	}
	if err := u.compileBodies(ctx); err != nil {
		return nil, err
	}
	file, decoded, err := u.encode(ctx)
	if err != nil {
		return nil, err
	}
	metadata, err := u.metadata(segments)
	if err != nil {
		return nil, err
	}
	return metadata.AppendTo(file, decoded), nil
}

// declareObject declares all that the module defines or needs. The stack pointer, the memory and
// the table are imports, which the linker provides. It returns the symbol of each data segment.
func (u *wasmUnit) declareObject() (segments []uint32, err error) {
	m := u.Module
	u.usage = survey(m, func(s *ssa.Symbol) bool { return s.Linkage != ssa.Imported })
	u.declare(&ssa.Symbol{Name: stackPointerName, Kind: ssa.GlobalSymbol, Linkage: ssa.Imported, Type: ssa.Ptr})
	u.data, err = layOutData(m, u.Ptr)
	if err != nil {
		return nil, err
	}
	var end uint64
	for i, s := range m.Symbols {
		if s.Linkage == ssa.Imported {
			continue
		}
		if s.Type == ssa.V128 {
			return nil, verify.InSymbol(m, s, "wasm-ld cannot read a global of type v128; use data")
		}
		if s.Kind != ssa.DataSymbol {
			continue
		}
		// Each definition has a segment of its own, so that the linker can drop it.
		im := &u.data.images[i]
		if err := u.data.spendZeros(i, im.omitted()); err != nil {
			return nil, err
		}
		start := alignUp(end, im.align)
		end = start + im.size
		u.out.Datas = append(u.out.Datas, wasm.Data{Offset: u.pointer(start), Bytes: padded(im.bytes, im.size)})
		segments = append(segments, uint32(i))
	}

	memory := wasm.Import{Module: defaultOrigin, Name: "__linear_memory", Kind: wasm.ExternMemory, Memory: u.memoryUpTo(end)}
	u.out.Imports = append(u.out.Imports, memory)
	if u.needsTable() {
		table := wasm.TableType{Elem: wasm.FuncRef, Limits: u.limits(0)}
		u.out.Imports = append(u.out.Imports, wasm.Import{Module: defaultOrigin, Name: tableName, Kind: wasm.ExternTable, Table: table})
	}
	return segments, nil
}
