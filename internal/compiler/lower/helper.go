package lower

import (
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A helper is a routine that compiled code calls for what is too long to do in line. Helpers are
// written in IR, so every target has them, and they can be interrupted like any guest code.
// Their callers have checked all bounds.

// A helperBuilder builds one helper. Its other fields are the helper's parameters.
type helperBuilder struct {
	ssa.Builder
	to, size ssa.Value
	from     ssa.Value // only of a move
	pattern  ssa.Value // only of a fill: 16 bytes that repeat one element
}

// Helper resets f and fills it with a helper other than machcode.TrapStub.
func Helper(symbol machcode.Symbol, f *ssa.Func) {
	f.Reset()
	f.Level = ssa.Native
	h := helperBuilder{Builder: ssa.Builder{Func: f, Block: f.NewBlock()}}
	switch symbol {
	case machcode.HelperMove:
		h.to = h.param(ssa.I64)
		h.from = h.param(ssa.I64)
		h.size = h.param(ssa.I64)
		h.moveOrFill()
	case machcode.HelperFill:
		h.to = h.param(ssa.I64)
		h.size = h.param(ssa.I64)
		h.pattern = h.param(ssa.V128)
		h.moveOrFill()
	case machcode.HelperNullEntry:
		h.Trap(trap.UninitializedElement)
	case machcode.HelperWrongType:
		h.Trap(trap.IndirectCallType)
	}
}

func (h *helperBuilder) isMove() bool { return h.from != ssa.None }

func (h *helperBuilder) param(t ssa.Type) ssa.Value {
	index := len(h.Signature.Params)
	h.Signature.Params = append(h.Signature.Params, t)
	return h.Emit(ssa.Inst{Op: ssa.Param, Type: t, Imm: uint64(index)})
}

// finishIf emits "if cond { body; return }".
func (h *helperBuilder) finishIf(cond ssa.Value, body func()) {
	yes := h.NewBlock()
	no := h.NewBlock()
	h.Branch(cond, yes, no, ssa.NoHint)
	h.Block = yes
	body()
	h.End(ssa.Inst{Op: ssa.Return})
	h.Block = no
}

const (
	vectorBytes = 16
	stride      = 4 * vectorBytes // what one trip round a loop writes
)

// moveOrFill emits the body of both helpers. It picks the largest piece that fits the size, and
// writes one such piece at each end of the range. The two may overlap, so every size up to twice
// the piece is covered. Above two strides, a loop does the middle.
//
// A fill may write its pattern at any multiple of the element's size, and all offsets here are
// such multiples. It can take a piece below 16 bytes from the pattern's lower half, because the
// halves differ only for elements of 16 bytes.
func (h *helperBuilder) moveOrFill() {
	atMost := func(size uint64) ssa.Value { return h.BinaryConst(ssa.LeU, h.size, size) }
	h.finishIf(atMost(vectorBytes-1), func() {
		for _, shape := range [...]ssa.Type{ssa.I64, ssa.I32, ssa.I16, ssa.I8} {
			piece := uint64(shape.Size())
			h.finishIf(h.BinaryConst(ssa.GeU, h.size, piece), func() { h.bothEnds(shape, piece, nil) })
		}
	})
	for piece := uint64(vectorBytes); piece <= stride; piece *= 2 {
		h.finishIf(atMost(2*piece), func() { h.bothEnds(ssa.V128, piece, nil) })
	}
	if h.isMove() {
		startsInSource := h.Binary(ssa.LtU, h.Binary(ssa.Sub, h.to, h.from), h.size)
		h.finishIf(startsInSource, func() { h.bothEnds(ssa.V128, stride, h.downward) })
	}
	h.bothEnds(ssa.V128, stride, h.upward)
	h.End(ssa.Inst{Op: ssa.Return})
}

// bothEnds does a piece of so many bytes at each end of the range. It reads both before anything
// is written, since the ranges may overlap. Then middle, if any, does what lies between.
func (h *helperBuilder) bothEnds(shape ssa.Type, piece uint64, middle func()) {
	headAt := h.Zero(ssa.I64)
	tailAt := h.BinaryConst(ssa.Sub, h.size, piece)
	head := h.read(shape, headAt, piece)
	tail := h.read(shape, tailAt, piece)
	if middle != nil {
		middle()
	}
	h.write(shape, headAt, head)
	h.write(shape, tailAt, tail)
}

// read returns the values that belong in so many bytes at an offset of the range.
func (h *helperBuilder) read(shape ssa.Type, at ssa.Value, bytes uint64) (values []ssa.Value) {
	for offset := uint64(0); offset < bytes; offset += uint64(shape.Size()) {
		x := h.pattern
		if h.isMove() {
			address := h.Binary(ssa.Add, h.from, at)
			x = h.Emit(loadInst(shape, ssa.SpaceVolatile, address, offset))
		} else if shape != ssa.V128 {
			x = h.Emit(ssa.Inst{Op: ssa.ExtractLane, Type: ssa.I64, Shape: ssa.I64x2, Args: [3]ssa.Value{h.pattern}})
		}
		values = append(values, x)
	}
	return values
}

func (h *helperBuilder) write(shape ssa.Type, at ssa.Value, values []ssa.Value) {
	for i, x := range values {
		address := h.Binary(ssa.Add, h.to, at)
		h.Store(shape, ssa.SpaceVolatile, address, uint64(i*shape.Size()), x)
	}
}

// upward does the middle from low addresses to high. A move starts where its writes are aligned.
func (h *helperBuilder) upward() {
	first := h.Const(ssa.I64, stride)
	if h.isMove() {
		misalignment := h.BinaryConst(ssa.And, h.to, stride-1)
		first = h.Binary(ssa.Sub, first, misalignment)
	}
	tailAt := h.BinaryConst(ssa.Sub, h.size, stride)
	h.loop(first, stride, ssa.LtS, tailAt)
}

// downward does the middle from high addresses to low.
func (h *helperBuilder) downward() {
	first := h.BinaryConst(ssa.Sub, h.size, 2*stride)
	h.loop(first, -stride, ssa.GtS, h.Zero(ssa.I64))
}

// loop does a stride at the offset first, and goes on by step while the next offset compares
// with limit as given.
func (h *helperBuilder) loop(first ssa.Value, step int64, while ssa.Op, limit ssa.Value) {
	body := h.NewBlock()
	done := h.NewBlock()
	h.Jump(body)
	h.Block = body
	at := h.Emit(ssa.Inst{Op: ssa.Phi, Type: ssa.I64})
	h.write(ssa.V128, at, h.read(ssa.V128, at, stride))
	next := h.BinaryConst(ssa.Add, at, uint64(step))
	h.Branch(h.Binary(while, next, limit), body, done, ssa.NoHint)
	h.SetArgs(at, []ssa.Value{first, next})
	h.Block = done
}
