package translate

import (
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
)

// An access is how one wasm memory instruction is spelled in IR: a plain access,
// and for some vector forms an operation on what is loaded or stored.
type access struct {
	op         ir.Op
	shape, typ ir.Type
	vector     ir.Form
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
	integerOfWidth = [...]ir.Type{1: ir.I8, 2: ir.I16, 4: ir.I32, 8: ir.I64, 16: ir.V128}
	lanesOfWidth   = [...]ir.Type{1: ir.I8x16, 2: ir.I16x8, 4: ir.I32x4, 8: ir.I64x2}
	widenedLanes   = map[string]ir.Type{"v128.load8x8": ir.I16x8, "v128.load16x4": ir.I32x4, "v128.load32x2": ir.I64x2}
)

// Access returns how the memory instruction op is spelled in IR: as a plain
// access with a result of the given type and, if the vector form is valid, that
// operation on what is loaded or stored. The plain form of other instructions is
// invalid.
func Access(op wasm.Op) (plain ir.Form, result ir.Type, vector ir.Form) {
	a := &accessTable()[op]
	return ir.Form{Op: a.op, Shape: a.shape}, a.typ, a.vector
}

func describeAccess(info *wasm.OpInfo) access {
	a := access{op: ir.Store, shape: integerOfWidth[info.Width]}
	if len(info.Results) > 0 {
		a.op, a.typ = ir.Load, ir.TypeOf(info.Results[0], nil)
	}
	if named, _ := ir.TypeNamed(info.Name[:3]); named.IsFloat() {
		a.shape = named
	}
	stem, suffix, _ := strings.Cut(info.Name, "_")
	switch {
	case info.Effects&wasm.Atomic != 0:
		verb := strings.TrimRight(stem[strings.LastIndexByte(stem, '.'):], "0123456789")
		for a.op = ir.AtomicLoad; a.op.String() != "atomic"+verb; a.op++ {
		}
	case widenedLanes[stem] != ir.Void:
		a.vector = ir.Form{Op: ir.ExtendLowU, Shape: widenedLanes[stem]}
		if suffix == "s" {
			a.vector.Op = ir.ExtendLowS
		}
	case suffix == "s":
		a.op = ir.LoadS
	case suffix == "splat", suffix == "lane":
		a.vector.Shape = lanesOfWidth[info.Width]
		switch {
		case suffix == "splat":
			a.vector.Op, a.typ = ir.Splat, scalarOfLane(a.shape)
		case a.op == ir.Load:
			a.vector.Op, a.typ = ir.ReplaceLane, scalarOfLane(a.shape)
		case info.Width < 4:
			a.vector.Op = ir.ExtractLaneU
		default:
			a.vector.Op = ir.ExtractLane
		}
	}
	return a
}

func scalarOfLane(lane ir.Type) ir.Type {
	if lane == ir.I64 {
		return ir.I64
	}
	return ir.I32
}

func (t *Translator) access(in *wasm.Instr, a *access) {
	inst := ir.Inst{Op: a.op, Type: a.typ, Shape: a.shape, Aux: ir.SpaceAux(ir.MemorySpace(in.X)), Imm: in.Value}
	onVector := ir.Inst{Op: a.vector.Op, Type: ir.V128, Shape: a.vector.Shape}
	switch a.vector.Op {
	case ir.ReplaceLane:
		onVector.Args[0], onVector.Imm = t.pop(), uint64(in.Lane)
	case ir.ExtractLane, ir.ExtractLaneU:
		onVector.Args[0], onVector.Imm, onVector.Type = t.pop(), uint64(in.Lane), scalarOfLane(a.shape)
		t.push(t.Emit(onVector))
	}
	for i := int(a.op.Info().Arity) - 1; i >= 0; i-- {
		inst.Args[i] = t.pop()
	}
	v := t.Emit(inst)
	if a.typ == ir.Void {
		return
	}
	if a.vector.Op != ir.Invalid {
		onVector.Args[a.vector.Op.Info().Arity-1] = v
		v = t.Emit(onVector)
	}
	t.push(v)
}
