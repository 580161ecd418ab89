package translate

import (
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An access is how one wasm memory instruction is spelled in IR: a plain access,
// and for some vector forms an operation on what is loaded or stored.
type access struct {
	op         ssa.Op
	shape, typ ssa.Type
	vector     ssa.Form
}

// accessTable derives the accesses from the instructions' names and widths.
var accessTable = sync.OnceValue(func() *[wasm.NumOps]access {
	table := new([wasm.NumOps]access)
	for op := range wasm.Op(wasm.NumOps) {
		if info := op.Info(); info.Width != 0 {
			table[op] = describeAccess(info)
		}
	}
	return table
})

var (
	integerOfWidth = [...]ssa.Type{1: ssa.I8, 2: ssa.I16, 4: ssa.I32, 8: ssa.I64, 16: ssa.V128}
	lanesOfWidth   = [...]ssa.Type{1: ssa.I8x16, 2: ssa.I16x8, 4: ssa.I32x4, 8: ssa.I64x2}
	widenedLanes   = map[string]ssa.Type{"v128.load8x8": ssa.I16x8, "v128.load16x4": ssa.I32x4, "v128.load32x2": ssa.I64x2}
)

// Access returns how the memory instruction op is spelled in IR: as a plain
// access with a result of the given type and, if the vector form is valid, that
// operation on what is loaded or stored. The plain form of other instructions is
// invalid.
func Access(op wasm.Op) (plain ssa.Form, result ssa.Type, vector ssa.Form) {
	a := &accessTable()[op]
	return ssa.Form{Op: a.op, Shape: a.shape}, a.typ, a.vector
}

func describeAccess(info *wasm.OpInfo) access {
	a := access{op: ssa.Store, shape: integerOfWidth[info.Width]}
	if len(info.Results) > 0 {
		a.op, a.typ = ssa.Load, ssa.TypeOf(info.Results[0], nil)
	}
	if named, _ := ssa.TypeNamed(info.Name[:3]); named.IsFloat() {
		a.shape = named
	}
	stem, suffix, _ := strings.Cut(info.Name, "_")
	switch {
	case info.Effects&wasm.Atomic != 0:
		verb := strings.TrimRight(stem[strings.LastIndexByte(stem, '.'):], "0123456789")
		for a.op = ssa.AtomicLoad; a.op.String() != "atomic"+verb; a.op++ {
		}
	case widenedLanes[stem] != ssa.Void:
		a.vector = ssa.Form{Op: ssa.ExtendLowU, Shape: widenedLanes[stem]}
		if suffix == "s" {
			a.vector.Op = ssa.ExtendLowS
		}
	case suffix == "s":
		a.op = ssa.LoadS
	case suffix == "splat", suffix == "lane":
		a.vector.Shape = lanesOfWidth[info.Width]
		switch {
		case suffix == "splat":
			a.vector.Op, a.typ = ssa.Splat, scalarOfLane(a.shape)
		case a.op == ssa.Load:
			a.vector.Op, a.typ = ssa.ReplaceLane, scalarOfLane(a.shape)
		case info.Width < 4:
			a.vector.Op = ssa.ExtractLaneU
		default:
			a.vector.Op = ssa.ExtractLane
		}
	}
	return a
}

func scalarOfLane(lane ssa.Type) ssa.Type {
	if lane == ssa.I64 {
		return ssa.I64
	}
	return ssa.I32
}

func (t *Translator) access(in *wasm.Instr, a *access) {
	inst := ssa.Inst{Op: a.op, Type: a.typ, Shape: a.shape, Aux: ssa.SpaceAux(ssa.MemorySpace(in.X)), Imm: in.Value}
	onVector := ssa.Inst{Op: a.vector.Op, Type: ssa.V128, Shape: a.vector.Shape}
	switch a.vector.Op {
	case ssa.ReplaceLane:
		onVector.Args[0], onVector.Imm = t.pop(), uint64(in.Lane)
	case ssa.ExtractLane, ssa.ExtractLaneU:
		onVector.Args[0], onVector.Imm, onVector.Type = t.pop(), uint64(in.Lane), scalarOfLane(a.shape)
		t.push(t.Emit(onVector))
	}
	for i := int(a.op.Info().Arity) - 1; i >= 0; i-- {
		inst.Args[i] = t.pop()
	}
	v := t.Emit(inst)
	if a.typ == ssa.Void {
		return
	}
	if a.vector.Op != ssa.Invalid {
		onVector.Args[a.vector.Op.Info().Arity-1] = v
		v = t.Emit(onVector)
	}
	t.push(v)
}
