package lower

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/object"
	"github.com/tamarack/tamarack/internal/trap"
)

// Helpers are written in IR, so every target has them, and being guest code they
// can be interrupted like any other. Their callers have checked all bounds.

// A helperBuilder builds one helper.
type helperBuilder struct {
	ir.Builder
	to, from, size ir.Value
	pattern        ir.Value // for a fill, which has no from
}

// Helper resets f and fills it with a helper other than object.TrapStub.
func Helper(symbol object.Symbol, f *ir.Func) {
	f.Reset()
	f.Level = ir.Native
	h := helperBuilder{Builder: ir.Builder{Func: f, Block: f.NewBlock()}}
	switch symbol {
	case object.HelperMove:
		h.to, h.from, h.size = h.param(ir.I64), h.param(ir.I64), h.param(ir.I64)
		h.bulk()
	case object.HelperFill:
		h.to, h.size, h.pattern = h.param(ir.I64), h.param(ir.I64), h.param(ir.V128)
		h.bulk()
	case object.HelperNullEntry:
		h.Trap(trap.UninitializedElement)
	case object.HelperWrongType:
		h.Trap(trap.IndirectCallType)
	}
}

func (h *helperBuilder) param(t ir.Type) ir.Value {
	h.Signature.Params = append(h.Signature.Params, t)
	return h.Emit(ir.Inst{Op: ir.Param, Type: t, Imm: uint64(len(h.Signature.Params) - 1)})
}

// when runs then, which returns from the helper, if cond holds.
func (h *helperBuilder) when(cond ir.Value, then func()) {
	yes, no := h.NewBlock(), h.NewBlock()
	h.Branch(cond, yes, no, ir.NoHint)
	h.Block = yes
	then()
	h.End(ir.Inst{Op: ir.Return})
	h.Block = no
}

// A stride is the bytes that one trip round a loop moves.
const stride = 64

// bulk does a small size as a piece from the start and one up to the end, which
// may overlap. It reads both before it writes either. The two halves of a pattern
// are equal unless the size is a multiple of 16.
func (h *helperBuilder) bulk() {
	atMost := func(size uint64) ir.Value { return h.BinaryConst(ir.LeU, h.size, size) }
	h.when(atMost(15), func() {
		for _, shape := range [...]ir.Type{ir.I64, ir.I32, ir.I16, ir.I8} {
			h.when(h.BinaryConst(ir.GeU, h.size, uint64(shape.Size())), func() { h.ends(shape, uint64(shape.Size()), nil) })
		}
	})
	for bytes := uint64(16); bytes <= stride; bytes *= 2 {
		h.when(atMost(2*bytes), func() { h.ends(ir.V128, bytes, nil) })
	}
	if h.from != ir.None {
		h.when(h.Binary(ir.LtU, h.Binary(ir.Sub, h.to, h.from), h.size), func() { h.ends(ir.V128, stride, h.downward) })
	}
	h.ends(ir.V128, stride, h.upward)
	h.End(ir.Inst{Op: ir.Return})
}

// ends does the given number of bytes at each end, and lets middle do the rest
// between the reads and the writes.
func (h *helperBuilder) ends(shape ir.Type, bytes uint64, middle func()) {
	start, end := h.Zero(ir.I64), h.BinaryConst(ir.Sub, h.size, bytes)
	head, tail := h.read(shape, start, bytes), h.read(shape, end, bytes)
	if middle != nil {
		middle()
	}
	h.write(shape, start, head)
	h.write(shape, end, tail)
}

func (h *helperBuilder) read(shape ir.Type, at ir.Value, bytes uint64) (values []ir.Value) {
	for offset := uint64(0); offset < bytes; offset += uint64(shape.Size()) {
		piece := h.pattern
		if h.from != ir.None {
			piece = h.Emit(ir.Inst{Op: ir.Load, Type: holderOf(shape), Shape: shape, Aux: ir.SpaceAux(ir.SpaceVolatile), Imm: offset, Args: [3]ir.Value{h.Binary(ir.Add, h.from, at)}})
		} else if shape != ir.V128 {
			piece = h.Emit(ir.Inst{Op: ir.ExtractLane, Type: ir.I64, Shape: ir.I64x2, Args: [3]ir.Value{piece}})
		}
		values = append(values, piece)
	}
	return values
}

func (h *helperBuilder) write(shape ir.Type, at ir.Value, values []ir.Value) {
	for i, x := range values {
		h.Store(shape, ir.SpaceVolatile, h.Binary(ir.Add, h.to, at), uint64(i*shape.Size()), x)
	}
}

// upward and downward do whole strides. A copy starts where its writes are aligned.
func (h *helperBuilder) upward() {
	first := h.Const(ir.I64, stride)
	if h.from != ir.None {
		first = h.Binary(ir.Sub, first, h.BinaryConst(ir.And, h.to, stride-1))
	}
	h.loop(first, stride, ir.LtS, h.BinaryConst(ir.Sub, h.size, stride))
}

func (h *helperBuilder) downward() {
	h.loop(h.BinaryConst(ir.Sub, h.size, 2*stride), ^uint64(stride-1), ir.GtS, h.Zero(ir.I64))
}

func (h *helperBuilder) loop(first ir.Value, step uint64, while ir.Op, limit ir.Value) {
	body, done := h.NewBlock(), h.NewBlock()
	h.Jump(body)
	h.Block = body
	at := h.Emit(ir.Inst{Op: ir.Phi, Type: ir.I64})
	h.write(ir.V128, at, h.read(ir.V128, at, stride))
	next := h.BinaryConst(ir.Add, at, step)
	h.Branch(h.Binary(while, next, limit), body, done, ir.NoHint)
	h.SetArgs(at, []ir.Value{first, next})
	h.Block = done
}
