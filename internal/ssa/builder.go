package ssa

import "github.com/tamarack/tamarack/internal/contract/trap"

// A Builder appends instructions to the blocks of a function.
type Builder struct {
	*Func
	Block *Block // the block being filled; nil after a terminator
	Pos   Pos    // given to each new instruction

	succIndex []uint32 // scratch for Switch, by block; zero between uses
	table     []uint32
}

// Emit appends an instruction whose operands fit in it.
func (b *Builder) Emit(inst Inst) Value {
	inst.Pos = b.Pos
	v := b.Add(inst)
	b.Block.Insts = append(b.Block.Insts, v)
	return v
}

// EmitList appends an instruction with the given operands.
func (b *Builder) EmitList(inst Inst, args ...Value) Value {
	v := b.Emit(inst)
	b.SetArgs(v, args)
	return v
}

// TypeOf returns the type of v.
func (f *Func) TypeOf(v Value) Type { return f.Insts[v].Type }

// Unary appends a scalar operation or conversion that gives a t.
func (b *Builder) Unary(op Op, t Type, x Value) Value {
	return b.Emit(Inst{Op: op, Type: t, Shape: t, Args: [3]Value{x}})
}

// Binary appends arithmetic on, or a comparison of, two scalars of one type.
func (b *Builder) Binary(op Op, x, y Value) Value { return b.Emit(b.BinaryInst(op, x, y)) }

// BinaryInst returns the instruction that Builder.Binary appends.
func (f *Func) BinaryInst(op Op, x, y Value) Inst {
	t := f.TypeOf(x)
	inst := Inst{Op: op, Type: t, Shape: t, Args: [3]Value{x, y}}
	if op.IsComparison() {
		inst.Type = I32
	}
	return inst
}

// BinaryConst is Binary with a constant as the second operand.
func (b *Builder) BinaryConst(op Op, x Value, bits uint64) Value {
	return b.Binary(op, x, b.Const(b.TypeOf(x), bits))
}

// Select appends a choice between two values.
func (b *Builder) Select(cond, yes, no Value) Value {
	return b.Emit(Inst{Op: Select, Type: b.TypeOf(yes), Args: [3]Value{cond, yes, no}})
}

// Load appends a load of a whole t.
func (b *Builder) Load(t Type, space Space, address Value, offset uint64) Value {
	return b.Emit(Inst{Op: Load, Type: t, Shape: t, Aux: SpaceAux(space), Imm: offset, Args: [3]Value{address}})
}

// Store appends a store of as much of x as shape holds.
func (b *Builder) Store(shape Type, space Space, address Value, offset uint64, x Value) {
	b.Emit(Inst{Op: Store, Shape: shape, Aux: SpaceAux(space), Imm: offset, Args: [3]Value{address, x}})
}

// Result appends result number i of call.
func (b *Builder) Result(call Value, i int, t Type) Value {
	return b.Emit(Inst{Op: Result, Type: t, Imm: uint64(i), Args: [3]Value{call}})
}

// TrapIf appends a trap that happens if cond is not zero.
func (b *Builder) TrapIf(cond Value, code trap.Code) {
	b.Emit(Inst{Op: TrapIf, Aux: TrapAux(code), Args: [3]Value{cond}})
}

// End finishes the block with the terminator inst.
func (b *Builder) End(inst Inst, args ...Value) {
	b.EmitList(inst, args...)
	b.Block = nil
}

// Jump finishes the block with a jump.
func (b *Builder) Jump(to *Block) {
	b.Block.AddSucc(to)
	b.End(Inst{Op: Jump})
}

// Branch finishes the block with a branch on whether cond is not zero.
func (b *Builder) Branch(cond Value, yes, no *Block, hint Hint) {
	b.Block.Hint = hint
	b.Block.AddSucc(yes)
	b.Block.AddSucc(no)
	b.End(Inst{Op: Branch}, cond)
}

// Switch finishes the block with a jump to targets[index], or to the last
// target if index is beyond it.
func (b *Builder) Switch(index Value, targets []*Block) {
	if missing := len(b.Blocks) - len(b.succIndex); missing > 0 {
		b.succIndex = append(b.succIndex, make([]uint32, missing)...)
	}
	from := b.Block
	b.table = b.table[:0]
	for _, target := range targets {
		if b.succIndex[target.ID] == 0 {
			from.AddSucc(target)
			b.succIndex[target.ID] = uint32(len(from.Succs))
		}
		b.table = append(b.table, b.succIndex[target.ID]-1)
	}
	for _, e := range from.Succs {
		b.succIndex[e.Block.ID] = 0
	}
	b.End(Inst{Op: Switch}, index)
	b.SetCases(from.Terminator(), b.table)
}

// Trap finishes the block with a trap.
func (b *Builder) Trap(code trap.Code) { b.End(Inst{Op: Trap, Aux: TrapAux(code)}) }
