// Package ssa is the SSA form that every front end produces and every back end
// consumes.
//
// A function is a graph of blocks, which need not be reducible. Instructions
// are small and hold no pointers; they live in one slice, and a value is the
// index of the instruction that defines it. A block lists its instructions in
// order: phis first, a terminator last. Constants belong to no block.
//
// A function is at one of three levels; see Level. The table in optable.go describes every
// operation, and package verify checks a function against it.
package ssa

import (
	"github.com/tamarack/tamarack/internal/base/budget"
)

// A Value is an instruction, and its result if it has one.
type Value uint32

// None is no value.
const None Value = 0

// An Inst is one instruction.
type Inst struct {
	Op    Op
	Type  Type // of the result; Void if there is none
	Shape Type
	// Args holds the operands, unless Op takes a list: see Func.Args.
	Args [3]Value
	Imm  uint64
	Aux  Aux
	Pos  Pos
}

// A Signature lists the types that a function takes and returns.
type Signature struct {
	Params, Results []Type
}

// A Func is one function. Reset makes the zero Func ready for use.
type Func struct {
	Name      string
	Level     Level
	Signature Signature
	Insts     []Inst   // by Value
	Blocks    []*Block // by Block.ID; the first is the entry and has no predecessors
	Vectors   [][2]uint64
	Inlined   Inlinings
	Source    *Source // only in a portable function
	// Meter, if set, bounds the work on the function. Reset keeps it.
	Meter *budget.Meter

	lists     []Value
	cases     []uint32
	constants constantTable
	spare     []*Block // storage for blocks, of which the first used are taken
	used      int
	weighAt   int // see Weigh
}

// Reset empties f and keeps its buffers.
func (f *Func) Reset() {
	f.Name = ""
	f.Level = AnyLevel
	f.Source = nil
	f.Signature = Signature{f.Signature.Params[:0], f.Signature.Results[:0]}
	f.Insts = append(f.Insts[:0], Inst{})
	f.Blocks = f.Blocks[:0]
	f.Vectors = f.Vectors[:0]
	f.Inlined = f.Inlined[:0]
	f.lists = f.lists[:0]
	f.cases = f.cases[:0]
	f.used = 0
	f.weighAt = weighEvery
	f.constants.reset()
}

// Entry returns the block at which f starts.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// Inst returns v's instruction. The pointer is good until one is added.
func (f *Func) Inst(v Value) *Inst { return &f.Insts[v] }

// Add adds an instruction that is in no block yet.
func (f *Func) Add(inst Inst) Value {
	f.Insts = append(f.Insts, inst)
	return Value(len(f.Insts) - 1)
}

// Args returns v's operands. Assigning to them changes v.
func (f *Func) Args(v Value) []Value {
	inst := &f.Insts[v]
	if arity := ops[inst.Op].Arity; arity != List {
		return inst.Args[:arity]
	}
	start, end := inst.Args[0], inst.Args[0]+inst.Args[1]
	return f.lists[start:end:end]
}

// SetArgs gives v a copy of args as its operands.
func (f *Func) SetArgs(v Value, args []Value) {
	inst := &f.Insts[v]
	if ops[inst.Op].Arity != List {
		inst.Args = [3]Value{}
		copy(inst.Args[:], args)
		return
	}
	inst.Args = [3]Value{Value(len(f.lists)), Value(len(args))}
	f.lists = append(f.lists, args...)
}

// Cases returns the table of the Switch v: for each value of its operand, the
// index of the successor to go to. The last entry serves all greater values.
// No block is a successor of a Switch twice.
func (f *Func) Cases(v Value) []uint32 {
	inst := &f.Insts[v]
	return f.cases[inst.Imm : inst.Imm+uint64(inst.Aux.bits)]
}

// SetCases gives the Switch v a copy of cases as its table.
func (f *Func) SetCases(v Value, cases []uint32) {
	f.Insts[v].Imm, f.Insts[v].Aux = uint64(len(f.cases)), Aux{uint32(len(cases))}
	f.cases = append(f.cases, cases...)
}

// Replace turns v into an Alias of with.
func (f *Func) Replace(v, with Value) {
	inst := &f.Insts[v]
	*inst = Inst{Op: Alias, Type: inst.Type, Args: [3]Value{with}}
}

// Resolve returns the value that v stands for.
func (f *Func) Resolve(v Value) Value {
	if f.Insts[v].Op != Alias {
		return v
	}
	return f.resolveChain(v)
}

func (f *Func) resolveChain(v Value) Value {
	end := v
	for f.Insts[end].Op == Alias {
		end = f.Insts[end].Args[0]
	}
	for v != end {
		v, f.Insts[v].Args[0] = f.Insts[v].Args[0], end
	}
	return end
}

// DropAliases makes every operand name the value that it stands for, and takes
// the aliases out of their blocks.
func (f *Func) DropAliases() {
	for _, b := range f.Blocks {
		kept := b.Insts[:0]
		for _, v := range b.Insts {
			if f.Insts[v].Op == Alias {
				continue
			}
			args := f.Args(v)
			for i, arg := range args {
				args[i] = f.Resolve(arg)
			}
			kept = append(kept, v)
		}
		b.Insts = kept
	}
}
