package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A block is written from its end to its start, while keeping the operand stack
// as it will be at that point. The value on top is computed right there if this
// is its first use and its operation may move down past those not yet written.
// If it may not, it can often wait on the stack while they run. Otherwise it comes
// from a local.

type stackifier struct {
	code   []instr // of all blocks, in order
	codeOf []span
	stack  []slot
	shared []sharedConstant
	first  int32 // the block's first operation
	// latest is at or above the last unplaced operation of each effect; for pure, of any.
	latest [numEffects]int32
}

type slot struct {
	v ssa.Value
	// floor is the last operation that defines a value below this one.
	floor int32
}

// conflicts lists the effects that an operation may not pass.
var conflicts = [numEffects][]effect{
	readsGlobal:  {writesGlobal},
	loads:        {ordered, writesGlobal},
	ordered:      {loads, ordered, writesGlobal},
	writesGlobal: {readsGlobal, loads, ordered, writesGlobal},
}

func (b *Backend) stackify() {
	b.code, b.codeOf = b.code[:0], container.Sized(b.codeOf, len(b.byBlock))
	shared := b.shared
	for id, operations := range b.byBlock {
		start := len(b.code)
		b.stackifyBlock(int32(id), operations)
		for ; len(shared) > 0 && shared[0].home == int32(id); shared = shared[1:] {
			if v := shared[0].v; b.values[v].block == int32(id) {
				b.code = append(b.code, set(v), b.constant(v).on(emptyStack))
			}
		}
		slices.Reverse(b.code[start:])
		b.codeOf[id] = span{int32(start), int32(len(b.code))}
	}
}

func (b *Backend) stackifyBlock(id int32, operations span) {
	b.first = operations.first
	for effect := range b.latest {
		b.latest[effect] = operations.limit - 1
	}
	for i := operations.first; i < operations.limit; i++ {
		if op := &b.operations[i]; !op.placed {
			b.eachUse(op, func(v *value) { v.pending++ })
		}
	}
	for {
		if len(b.stack) > 0 && b.supply(id) {
			continue
		}
		next := b.lastUnplaced(pure)
		if next < b.first {
			return
		}
		op := &b.operations[next]
		if v := op.result; v != ssa.None {
			b.push(v)
			b.write(b.setOrDrop(v))
			container.Pop(&b.stack)
		}
		b.place(op)
	}
}

// supply writes what pushes the top of the stack, unless that should wait there
// while another statement runs.
func (b *Backend) supply(block int32) bool {
	top := b.stack[len(b.stack)-1]
	v, info := top.v, &b.values[top.v]
	computed := !info.constant && info.block == block && info.pending == 1
	var op *operation
	if computed && info.operation != noOperation {
		op = &b.operations[info.operation]
		if computed = op.result == v && !b.setsPending(op); computed && !b.mayMove(info.operation) {
			if top.floor < info.operation {
				return false
			}
			computed = false
		}
	} else if computed {
		computed = b.f.Inst(v).Op == ssa.Const
	}
	info.pending--
	if computed && info.uses > 1 {
		b.write(tee(v))
	} else if last := len(b.code) - 1; computed && last >= 0 && b.code[last].lane == proven && !info.typ.Nullable() {
		b.code = b.code[:last]
	}
	container.Pop(&b.stack)
	switch {
	case computed && op != nil:
		b.place(op)
	case computed:
		info.block = -1 // a shared constant that needs no statement of its own
		fallthrough
	case info.constant:
		b.write(b.constant(v))
	default:
		b.write(get(v))
	}
	return true
}

// setsPending reports whether op also sets a value that is read before this point.
func (b *Backend) setsPending(op *operation) bool {
	return slices.ContainsFunc(part(b.snippets, op.code), func(in instr) bool {
		return in.op == wasm.OpLocalSet && b.values[in.x].pending > 0
	})
}

func (b *Backend) mayMove(index int32) bool {
	for _, effect := range conflicts[b.operations[index].effect] {
		if b.lastUnplaced(effect) > index {
			return false
		}
	}
	return true
}

func (b *Backend) lastUnplaced(effect effect) int32 {
	i := b.latest[effect]
	for i >= b.first && (b.operations[i].placed || effect != pure && b.operations[i].effect != effect) {
		i--
	}
	b.latest[effect] = i
	return i
}

// place writes op's code, and leaves its operands to be supplied.
func (b *Backend) place(op *operation) {
	op.placed = true
	for _, v := range part(b.operands, op.operands) {
		b.push(v)
	}
	for i, in := range slices.Backward(part(b.snippets, op.code)) {
		switch in.op {
		case wasm.OpLocalGet:
			b.values[in.x].pending--
		case wasm.OpLocalSet:
			in = b.setOrDrop(ssa.Value(in.x))
		}
		if i > 0 {
			b.code = append(b.code, in)
		} else {
			b.write(in)
		}
	}
}

func (b *Backend) setOrDrop(v ssa.Value) instr {
	if b.values[v].uses == 0 {
		return instr{op: wasm.OpDrop}
	}
	return set(v)
}

func (b *Backend) push(v ssa.Value) {
	floor := int32(noOperation)
	if n := len(b.stack); n > 0 {
		floor = max(b.stack[n-1].floor, b.values[b.stack[n-1].v].operation)
	}
	b.stack = append(b.stack, slot{v, floor})
}

// write adds an instruction that runs on the current stack.
func (b *Backend) write(in instr) {
	switch len(b.stack) {
	case 0:
		in.below = emptyStack
	case 1:
		in.below = holding(b.f.TypeOf(b.stack[0].v))
	}
	b.code = append(b.code, in)
}
