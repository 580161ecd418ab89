package wasm

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Stackification orders the operations of each block so that values reach their users on the
// operand stack, with as few locals as it can.
//
// It writes a block backward, from its end to its start, and keeps a model of the operand stack
// as it will be at the point reached. Writing an operation puts its operands on the model: they
// are values that the code before it must supply. The value on top is then supplied in one of
// these ways:
//
//   - If this is its first use in the block that defines it, and its operation may move down past
//     all those not yet written, it is computed right here. A local.tee serves any later uses.
//   - If the operation may not move, the value can often wait on the stack while the operations
//     in between run above it. Those are written first, as statements of their own.
//   - Otherwise it comes from a local, or is a constant.
//
// When the stack is empty or its top is waiting, the last operation not yet written comes next,
// and its result goes to a local. In the output, local.get, local.set and
// local.tee name an ssa.Value, which buildFlow replaces with a colour.

type stackifier struct {
	code   []instr // of all blocks, in order
	codeOf []span  // by block
	stack  []stackEntry
	shared []sharedConstant
	first  int32 // the first operation of the current block
	// latest is where lastUnwritten resumes its search, for each effect. It only moves down.
	latest [numEffects]int32
}

// A stackEntry is a value on the model of the operand stack.
type stackEntry struct {
	v ssa.Value
	// floor is the last operation that defines a value below this one. Those values are pushed
	// first, so this one can wait on the stack only if it is defined after all of them.
	floor int32
}

// conflicts lists, for each effect, the effects that it may not move past.
var conflicts = [numEffects][]effect{
	readsGlobal:  {writesGlobal},
	loads:        {ordered, writesGlobal},
	ordered:      {loads, ordered, writesGlobal},
	writesGlobal: {readsGlobal, loads, ordered, writesGlobal},
}

// anyEffect makes lastUnwritten accept every operation. Nothing ever looks for a pure one.
const anyEffect = pure

// noBlock is the block of a shared constant that has been written at its first use.
const noBlock = -1

func (b *Backend) stackify() {
	b.code = b.code[:0]
	b.codeOf = container.Sized(b.codeOf, len(b.byBlock))
	shared := b.shared
	for id, operations := range b.byBlock {
		start := len(b.code)
		b.stackifyBlock(int32(id), operations)
		// The shared constants that are still unwritten start their home block.
		for len(shared) > 0 && shared[0].home == int32(id) {
			v := shared[0].v
			shared = shared[1:]
			if b.values[v].block != noBlock {
				b.code = append(b.code, set(v), b.constant(v).on(emptyStack))
			}
		}
		slices.Reverse(b.code[start:])
		b.codeOf[id] = span{int32(start), int32(len(b.code))}
	}
}

// stackifyBlock appends the code of one block, last instruction first.
func (b *Backend) stackifyBlock(id int32, operations span) {
	b.first = operations.first
	for effect := range b.latest {
		b.latest[effect] = operations.limit - 1
	}
	for i := operations.first; i < operations.limit; i++ {
		if op := &b.operations[i]; !op.done {
			b.eachUse(op, func(v *value) { v.pending++ })
		}
	}
	for {
		if len(b.stack) > 0 {
			if source := b.sourceOfTop(id); source != waitsOnStack {
				b.supplyTop(source)
				continue
			}
		}
		next := b.lastUnwritten(anyEffect)
		if next < b.first {
			return
		}
		op := &b.operations[next]
		if v := op.result; v != ssa.None {
			b.push(v)
			b.write(b.setOrDrop(v))
			container.Pop(&b.stack)
		}
		b.writeOperation(op)
	}
}

// A source says how a value gets onto the stack for one of its uses.
type source uint8

const (
	fromLocal     source = iota
	fromConstant         // a constant instruction, repeated for each use
	fromOperation        // its operation, moved to here
	firstOfShared        // the one constant instruction of a shared constant
	waitsOnStack         // it is pushed earlier, and other statements run above it
)

// sourceOfTop decides how to supply the top of the stack, in the given block.
func (b *Backend) sourceOfTop(block int32) source {
	top := b.stack[len(b.stack)-1]
	info := &b.values[top.v]
	if info.constant {
		return fromConstant
	}
	if isFirstUse := info.block == block && info.pending == 1; !isFirstUse {
		return fromLocal
	}
	if info.operation == noOperation {
		if b.f.Inst(top.v).Op == ssa.Const {
			return firstOfShared
		}
		return fromLocal // a phi or a parameter
	}
	op := &b.operations[info.operation]
	switch {
	case op.result != top.v || b.setsPending(op):
		return fromLocal
	case b.mayMove(info.operation):
		return fromOperation
	case top.floor < info.operation:
		return waitsOnStack
	}
	return fromLocal
}

// supplyTop writes the code that pushes the top of the stack, and takes it off the model.
func (b *Backend) supplyTop(source source) {
	v := b.stack[len(b.stack)-1].v
	info := &b.values[v]
	info.pending--
	if source == fromOperation || source == firstOfShared {
		if info.uses > 1 {
			b.write(tee(v))
		} else if !info.typ.Nullable() {
			b.dropProvenCheck()
		}
	}
	container.Pop(&b.stack)
	switch source {
	case fromOperation:
		b.writeOperation(&b.operations[info.operation])
	case firstOfShared:
		info.block = noBlock
		b.write(b.constant(v))
	case fromConstant:
		b.write(b.constant(v))
	default:
		b.write(get(v))
	}
}

// dropProvenCheck removes the ref.as_non_null that was just written, if it is only there in case
// its operand comes from a local.
func (b *Backend) dropProvenCheck() {
	if last := len(b.code) - 1; last >= 0 && b.code[last].lane == proven {
		b.code = b.code[:last]
	}
}

// setsPending reports whether op also sets a value that is read before this point.
func (b *Backend) setsPending(op *operation) bool {
	return slices.ContainsFunc(part(b.snippets, op.code), func(in instr) bool {
		return in.op == wasm.OpLocalSet && b.values[in.x].pending > 0
	})
}

// mayMove reports whether an operation may run after all those that are not yet written.
func (b *Backend) mayMove(index int32) bool {
	for _, effect := range conflicts[b.operations[index].effect] {
		if b.lastUnwritten(effect) > index {
			return false
		}
	}
	return true
}

// lastUnwritten returns the block's last operation with an effect that is not yet written.
// If there is none, the result is less than b.first.
func (b *Backend) lastUnwritten(effect effect) int32 {
	i := b.latest[effect]
	for ; i >= b.first; i-- {
		op := &b.operations[i]
		if !op.done && (effect == anyEffect || op.effect == effect) {
			break
		}
	}
	b.latest[effect] = i
	return i
}

// writeOperation writes op's code, and leaves its operands to be supplied.
func (b *Backend) writeOperation(op *operation) {
	op.done = true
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
		if i == 0 {
			b.write(in)
		} else {
			b.code = append(b.code, in) // The model does not know the stack inside an operation.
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
		below := b.stack[n-1]
		floor = max(below.floor, b.values[below.v].operation)
	}
	b.stack = append(b.stack, stackEntry{v, floor})
}

// write adds an instruction that runs on the current stack, and records the stack's shape in it.
func (b *Backend) write(in instr) {
	switch len(b.stack) {
	case 0:
		in.below = emptyStack
	case 1:
		in.below = holding(b.f.TypeOf(b.stack[0].v))
	}
	b.code = append(b.code, in)
}
