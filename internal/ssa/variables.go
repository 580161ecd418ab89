package ssa

import (
	"math"
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/base/container"
)

// A Variable is a mutable local that Variables turns into SSA values.
type Variable uint32

// Variables builds SSA form for mutable variables, after Braun and others,
// "Simple and Efficient Construction of Static Single Assignment Form".
//
// A read that its own block cannot answer gets a placeholder. Resolve settles
// all placeholders once the graph is whole, so edges may be added in any order
// and no block needs sealing. It takes one variable at a time, which lets plain
// arrays indexed by block stand in for the paper's map of definitions.
//
// Each block must be filled in one go. A variable that was never set is zero.
type Variables struct {
	f      *Func
	vars   []variable
	events []event // 0 ends a list
	// A run is a chain of blocks, each the only predecessor of the next.
	run          uint32
	head, filled *Block

	blocks   []blockValues
	walk     []visit // the stack of the backward search
	pending  []Value // the values found so far for the predecessors of those blocks
	phis     []event // made, but not yet put in their blocks
	searched int     // how many edges the search has followed
}

type variable struct {
	current     Value // holds in run
	run         uint32
	defs, reads uint32 // the heads of lists in Variables.events
	typ         Type
}

// An event is a variable's last value in a block, or a placeholder for its
// value on entry to one.
type event struct {
	block int32
	value Value
	next  uint32
}

// blockValues is what is known of the variable being resolved in one block. The
// stamps say for which variable, counting from 1.
type blockValues struct {
	out, in           Value // in is None while the block is being visited
	outStamp, inStamp uint32
}

type visit struct {
	block *Block
	base  int // where its predecessors' values start in pending
}

// Reset forgets all variables and starts on f.
func (vs *Variables) Reset(f *Func) {
	vs.f = f
	vs.vars = vs.vars[:0]
	vs.events = append(vs.events[:0], event{})
	vs.run = 1
}

// Declare adds a variable. Variables are numbered from 0 in order.
func (vs *Variables) Declare(t Type) Variable {
	vs.vars = append(vs.vars, variable{typ: t})
	return Variable(len(vs.vars) - 1)
}

// Len returns the number of variables.
func (vs *Variables) Len() int { return len(vs.vars) }

// Type returns the type that x was declared with.
func (vs *Variables) Type(x Variable) Type { return vs.vars[x].typ }

// Enter starts on the reads and writes of b.
func (vs *Variables) Enter(b *Block) {
	vs.run++
	vs.head, vs.filled = b, b
}

// Continue is Enter for a block whose only predecessor, now and later, is the
// block before. Known values stay known.
func (vs *Variables) Continue(b *Block) { vs.filled = b }

// Set gives x a value.
func (vs *Variables) Set(x Variable, v Value) {
	s := &vs.vars[x]
	s.current, s.run = v, vs.run
	if last := &vs.events[s.defs]; s.defs != 0 && last.block == vs.filled.ID {
		last.value = v
		return
	}
	s.defs = vs.record(vs.filled, v, s.defs)
}

// Get returns x's value.
func (vs *Variables) Get(x Variable) Value {
	s := &vs.vars[x]
	if s.run != vs.run {
		s.current = vs.placeholder(s.typ)
		s.run = vs.run
		s.reads = vs.record(vs.head, s.current, s.reads)
	}
	return s.current
}

// Known returns x's value if it has been set or read since Enter, else None.
func (vs *Variables) Known(x Variable) Value {
	if s := &vs.vars[x]; s.run == vs.run {
		return s.current
	}
	return None
}

func (vs *Variables) placeholder(t Type) Value { return vs.f.Add(Inst{Op: Invalid, Type: t}) }

func (vs *Variables) record(b *Block, v Value, next uint32) uint32 {
	vs.events = append(vs.events, event{b.ID, v, next})
	return uint32(len(vs.events) - 1)
}

// Resolve inserts the phis that the reads need and rewrites their users. Blocks
// must still have the IDs that they had when they were filled.
func (vs *Variables) Resolve() {
	vs.search(math.MaxInt)
	vs.finish()
}

// search resolves variables until it has followed more than so many edges, and returns
// how many are done.
func (vs *Variables) search(edges int) int {
	f := vs.f
	vs.searched = 0
	vs.blocks = container.Zeroed(vs.blocks, len(f.Blocks))
	vs.phis = vs.phis[:0]
	for x := range vs.vars {
		s, stamp := &vs.vars[x], uint32(x+1)
		if s.reads == 0 {
			continue
		}
		if vs.searched > edges {
			return x
		}
		for i := s.defs; i != 0; i = vs.events[i].next {
			known := &vs.blocks[vs.events[i].block]
			known.out, known.outStamp = vs.events[i].value, stamp
		}
		for i := s.reads; i != 0; i = vs.events[i].next {
			read := vs.events[i]
			vs.settle(read.value, vs.valueOnEntry(f.Blocks[read.block], s.typ, stamp))
		}
	}
	return len(vs.vars)
}

func (vs *Variables) finish() {
	vs.dropTrivialPhis()
	vs.placePhis()
	vs.f.DropAliases()
}

// settle makes a placeholder stand for v. Only in a cycle that nothing reaches
// can v stand for the placeholder, and there any value will do.
func (vs *Variables) settle(placeholder, v Value) {
	v = vs.f.Resolve(v)
	if v == placeholder {
		v = vs.f.Zero(vs.f.TypeOf(v))
	}
	vs.f.Replace(placeholder, v)
}

// valueOnEntry searches backward from start, depth first, for the definitions
// that reach it.
func (vs *Variables) valueOnEntry(start *Block, t Type, stamp uint32) Value {
	if known := &vs.blocks[start.ID]; known.inStamp == stamp {
		return known.in
	}
	vs.open(start, stamp)
	for {
		top := vs.walk[len(vs.walk)-1]
		if done := len(vs.pending) - top.base; done < len(top.block.Preds) {
			pred := top.block.Preds[done].Block
			switch known := &vs.blocks[pred.ID]; {
			case known.outStamp == stamp:
				vs.pending = append(vs.pending, known.out)
			case known.inStamp != stamp:
				vs.open(pred, stamp)
			default:
				if known.in == None { // a cycle
					known.in = vs.placeholder(t)
				}
				vs.pending = append(vs.pending, known.in)
			}
			continue
		}
		v := vs.join(top.block, t, vs.pending[top.base:])
		vs.walk, vs.pending = vs.walk[:len(vs.walk)-1], vs.pending[:top.base]
		if len(vs.walk) == 0 {
			return v
		}
		vs.pending = append(vs.pending, v)
	}
}

func (vs *Variables) open(b *Block, stamp uint32) {
	known := &vs.blocks[b.ID]
	known.in, known.inStamp = None, stamp
	vs.walk = append(vs.walk, visit{b, len(vs.pending)})
	vs.searched += len(b.Preds)
}

// join gives b its value on entry from those of its predecessors.
func (vs *Variables) join(b *Block, t Type, incoming []Value) Value {
	f, known := vs.f, &vs.blocks[b.ID]
	self := known.in
	if only, ok := f.OnlyValue(incoming, self); ok {
		if only == None {
			only = f.Zero(t)
		}
		if self != None {
			f.Replace(self, only)
		}
		known.in = only
		return only
	}
	if self == None {
		self = vs.placeholder(t)
	}
	// In nested loops most of these prove trivial later, and dominance would not make them.
	const edgesPerPhi = 32
	vs.searched += edgesPerPhi
	vs.fillPhi(self, known.inStamp, incoming)
	vs.phis = append(vs.phis, event{block: b.ID, value: self})
	known.in = self
	return self
}

// fillPhi turns a placeholder into a phi, which itself costs as much as two operands.
func (vs *Variables) fillPhi(v Value, stamp uint32, incoming []Value) {
	f := vs.f
	f.Meter.Spend(budget.Merges, 2+len(incoming))
	f.Weigh()
	f.Insts[v].Op = Phi
	f.Insts[v].Aux = HintAux(stamp)
	f.SetArgs(v, incoming)
}

// OnlyValue reports whether values stand for at most one value besides self,
// and returns that value or None.
func (f *Func) OnlyValue(values []Value, self Value) (Value, bool) {
	only := None
	for _, v := range values {
		v = f.Resolve(v)
		if v != self && v != only {
			if only != None {
				return None, false
			}
			only = v
		}
	}
	return only, true
}

// dropTrivialPhis removes the phis that merge a value with itself. Removing one
// can make others so; the rounds are bounded because a phi left over is harmless.
func (vs *Variables) dropTrivialPhis() {
	const maxRounds = 12
	f := vs.f
	for range maxRounds {
		before := len(vs.phis)
		vs.phis = slices.DeleteFunc(vs.phis, func(phi event) bool {
			only, ok := f.OnlyValue(f.Args(phi.value), phi.value)
			trivial := ok && only != None
			if trivial {
				f.Replace(phi.value, only)
			}
			return trivial
		})
		if len(vs.phis) == before {
			return
		}
		slices.Reverse(vs.phis)
	}
}

// placePhis appends each phi to its block, and then moves them to the front, in order of value.
func (vs *Variables) placePhis() {
	f := vs.f
	for _, phi := range vs.phis {
		b := f.Blocks[phi.block]
		b.Insts = append(b.Insts, phi.value)
	}
	for _, phi := range vs.phis {
		insts := f.Blocks[phi.block].Insts
		first := len(insts)
		for first > 0 && f.Insts[insts[first-1]].Op == Phi {
			first--
		}
		if first < len(insts) {
			vs.pending = append(vs.pending[:0], insts[first:]...)
			slices.Sort(vs.pending)
			copy(insts[len(vs.pending):], insts[:first])
			copy(insts, vs.pending)
		}
	}
	vs.pending = vs.pending[:0]
}
