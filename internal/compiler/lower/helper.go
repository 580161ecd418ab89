package lower

import (
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Helpers are written in IR, so every target has them, and being guest code they
// can be interrupted like any other. Their callers have checked all bounds.

// A helperBuilder builds one helper.
type helperBuilder struct {
	ssa.Builder
	to, from, size ssa.Value
	pattern        ssa.Value // for a fill, which has no from
}

// Helper resets f and fills it with a helper other than machcode.TrapStub.
func Helper(symbol machcode.Symbol, f *ssa.Func) {
	f.Reset()
	f.Level = ssa.Native
	h := helperBuilder{Builder: ssa.Builder{Func: f, Block: f.NewBlock()}}
	switch symbol {
	case machcode.HelperMove:
		h.to, h.from, h.size = h.param(ssa.I64), h.param(ssa.I64), h.param(ssa.I64)
		h.bulk()
	case machcode.HelperFill:
		h.to, h.size, h.pattern = h.param(ssa.I64), h.param(ssa.I64), h.param(ssa.V128)
		h.bulk()
	case machcode.HelperNullEntry:
		h.Trap(trap.UninitializedElement)
	case machcode.HelperWrongType:
		h.Trap(trap.IndirectCallType)
	}
}

func (h *helperBuilder) param(t ssa.Type) ssa.Value {
	h.Signature.Params = append(h.Signature.Params, t)
	return h.Emit(ssa.Inst{Op: ssa.Param, Type: t, Imm: uint64(len(h.Signature.Params) - 1)})
}

// when runs then, which returns from the helper, if cond holds.
func (h *helperBuilder) when(cond ssa.Value, then func()) {
	yes, no := h.NewBlock(), h.NewBlock()
	h.Branch(cond, yes, no, ssa.NoHint)
	h.Block = yes
	then()
	h.End(ssa.Inst{Op: ssa.Return})
	h.Block = no
}

// A stride is the bytes that one trip round a loop moves.
const stride = 64

// bulk does a small size as a piece from the start and one up to the end, which
// may overlap. It reads both before it writes either. The two halves of a pattern
// are equal unless the size is a multiple of 16.
func (h *helperBuilder) bulk() {
	atMost := func(size uint64) ssa.Value { return h.BinaryConst(ssa.LeU, h.size, size) }
	h.when(atMost(15), func() {
		for _, shape := range [...]ssa.Type{ssa.I64, ssa.I32, ssa.I16, ssa.I8} {
			h.when(h.BinaryConst(ssa.GeU, h.size, uint64(shape.Size())), func() { h.ends(shape, uint64(shape.Size()), nil) })
		}
	})
	for bytes := uint64(16); bytes <= stride; bytes *= 2 {
		h.when(atMost(2*bytes), func() { h.ends(ssa.V128, bytes, nil) })
	}
	if h.from != ssa.None {
		h.when(h.Binary(ssa.LtU, h.Binary(ssa.Sub, h.to, h.from), h.size), func() { h.ends(ssa.V128, stride, h.downward) })
	}
	h.ends(ssa.V128, stride, h.upward)
	h.End(ssa.Inst{Op: ssa.Return})
}

// ends does the given number of bytes at each end, and lets middle do the rest
// between the reads and the writes.
func (h *helperBuilder) ends(shape ssa.Type, bytes uint64, middle func()) {
	start, end := h.Zero(ssa.I64), h.BinaryConst(ssa.Sub, h.size, bytes)
	head, tail := h.read(shape, start, bytes), h.read(shape, end, bytes)
	if middle != nil {
		middle()
	}
	h.write(shape, start, head)
	h.write(shape, end, tail)
}

func (h *helperBuilder) read(shape ssa.Type, at ssa.Value, bytes uint64) (values []ssa.Value) {
	for offset := uint64(0); offset < bytes; offset += uint64(shape.Size()) {
		piece := h.pattern
		if h.from != ssa.None {
			piece = h.Emit(ssa.Inst{Op: ssa.Load, Type: holderOf(shape), Shape: shape, Aux: ssa.SpaceAux(ssa.SpaceVolatile), Imm: offset, Args: [3]ssa.Value{h.Binary(ssa.Add, h.from, at)}})
		} else if shape != ssa.V128 {
			piece = h.Emit(ssa.Inst{Op: ssa.ExtractLane, Type: ssa.I64, Shape: ssa.I64x2, Args: [3]ssa.Value{piece}})
		}
		values = append(values, piece)
	}
	return values
}

func (h *helperBuilder) write(shape ssa.Type, at ssa.Value, values []ssa.Value) {
	for i, x := range values {
		h.Store(shape, ssa.SpaceVolatile, h.Binary(ssa.Add, h.to, at), uint64(i*shape.Size()), x)
	}
}

// upward and downward do whole strides. A copy starts where its writes are aligned.
func (h *helperBuilder) upward() {
	first := h.Const(ssa.I64, stride)
	if h.from != ssa.None {
		first = h.Binary(ssa.Sub, first, h.BinaryConst(ssa.And, h.to, stride-1))
	}
	h.loop(first, stride, ssa.LtS, h.BinaryConst(ssa.Sub, h.size, stride))
}

func (h *helperBuilder) downward() {
	h.loop(h.BinaryConst(ssa.Sub, h.size, 2*stride), ^uint64(stride-1), ssa.GtS, h.Zero(ssa.I64))
}

func (h *helperBuilder) loop(first ssa.Value, step uint64, while ssa.Op, limit ssa.Value) {
	body, done := h.NewBlock(), h.NewBlock()
	h.Jump(body)
	h.Block = body
	at := h.Emit(ssa.Inst{Op: ssa.Phi, Type: ssa.I64})
	h.write(ssa.V128, at, h.read(ssa.V128, at, stride))
	next := h.BinaryConst(ssa.Add, at, step)
	h.Branch(h.Binary(while, next, limit), body, done, ssa.NoHint)
	h.SetArgs(at, []ssa.Value{first, next})
	h.Block = done
}
