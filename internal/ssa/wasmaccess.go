package ssa

import (
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A WasmAccess says how the IR spells one wasm memory instruction: as a plain load, store or
// atomic operation and, for some vector instructions, one more operation on the value that is
// loaded or stored.
type WasmAccess struct {
	Op     Op   // Invalid if the instruction is not a memory access
	Shape  Type // of the data in memory
	Result Type // of the plain access; Void for a store
	Vector Form // the additional operation, if its Op is not Invalid
}

// WasmAccesses returns the access of each wasm instruction. The table is derived from the
// instructions' names and widths.
var WasmAccesses = sync.OnceValue(func() *[wasm.NumOps]WasmAccess {
	table := new([wasm.NumOps]WasmAccess)
	for op := range wasm.Op(wasm.NumOps) {
		if info := op.Info(); info.Width != 0 {
			table[op] = describeAccess(info)
		}
	}
	return table
})

// LaneScalar returns the type that holds one lane outside its vector, for an instruction that
// loads or stores a single lane.
func (a *WasmAccess) LaneScalar() Type {
	if a.Shape == I64 {
		return I64
	}
	return I32
}

var (
	integerOfWidth = [...]Type{1: I8, 2: I16, 4: I32, 8: I64, 16: V128}
	lanesOfWidth   = [...]Type{1: I8x16, 2: I16x8, 4: I32x4, 8: I64x2}
	widenedLanes   = map[string]Type{"v128.load8x8": I16x8, "v128.load16x4": I32x4, "v128.load32x2": I64x2}
)

func describeAccess(info *wasm.OpInfo) WasmAccess {
	a := WasmAccess{Op: Store, Shape: integerOfWidth[info.Width]}
	if len(info.Results) > 0 {
		a.Op = Load
		a.Result = TypeOf(info.Results[0], nil)
	}
	prefix, _, _ := strings.Cut(info.Name, ".")
	if named, _ := TypeNamed(prefix); named.IsFloat() {
		a.Shape = named
	}

	stem, suffix, _ := strings.Cut(info.Name, "_")
	switch {
	case info.Effects&wasm.Atomic != 0:
		a.Op = atomicOp(stem)
	case widenedLanes[stem] != Void:
		a.Vector = Form{ExtendLowU, widenedLanes[stem]}
		if suffix == "s" {
			a.Vector.Op = ExtendLowS
		}
	case suffix == "s":
		a.Op = LoadS
	case suffix == "splat":
		a.Vector = Form{Splat, lanesOfWidth[info.Width]}
		a.Result = a.LaneScalar()
	case suffix == "lane" && a.Op == Load:
		a.Vector = Form{ReplaceLane, lanesOfWidth[info.Width]}
		a.Result = a.LaneScalar()
	case suffix == "lane" && info.Width < 4:
		a.Vector = Form{ExtractLaneU, lanesOfWidth[info.Width]}
	case suffix == "lane":
		a.Vector = Form{ExtractLane, lanesOfWidth[info.Width]}
	}
	return a
}

// atomicOp returns the operation for a name such as "i32.atomic.rmw8.add" or "memory.atomic.wait32".
func atomicOp(name string) Op {
	lastWord := name[strings.LastIndexByte(name, '.')+1:]
	wanted := "atomic." + strings.TrimRight(lastWord, "0123456789")
	for op := range NumOps {
		if op.String() == wanted {
			return op
		}
	}
	panic("ssa: no operation for " + name)
}
