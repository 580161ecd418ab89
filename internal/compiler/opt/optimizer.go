// Package opt is the middle end: the passes that improve a function without knowing its
// target. They work at every level of the IR.
//
// The main pass is Simplify, a single walk over the blocks in which each instruction is
// folded, compared with those that dominate it, and hoisted out of loops. Read its files in
// this order:
//
//	simplify.go      the walk, and the steps that each instruction goes through
//	fold.go          constant folding, and the rules for phis, selects, accesses and branches
//	fold_integer.go  algebraic rules for integers
//	divide.go        division by a constant
//	idiom.go         byte swaps and wide products that were spelled in shifts and masks
//	number.go        value numbering
//	condition.go     conditions that a dominating branch or check has decided
//	forward.go       versions of memory, and store-to-load forwarding
//	hoist.go         loop-invariant code motion
//
// The other passes have a file each. MergeBlocks (merge.go), RemoveDeadCode (dead.go) and
// ThreadJumps (thread.go) tidy up after Simplify. FoldProvenOffsets (offsets.go),
// DropOverwrittenGlobals (globals.go) and Sink (sink.go) only make wasm output shorter.
//
// Each pass says what it needs and what it leaves, in these terms. An alias is an instruction
// that ssa.Func.Replace has turned into another name for a value. Blocks are sorted when they
// are all reachable and in the order of cfg.Graph.Sort. No pass needs an analysis from its
// caller: each computes those that it uses.
//
// Every pass keeps these rules, on which the sandbox and wasm's semantics depend:
//
//   - An instruction that may trap stays, and keeps its order among side effects.
//   - Stores to memory are never removed.
//   - An i32 sum becomes part of an address only if it cannot wrap.
//   - Nothing is forwarded across an atomic operation or a call.
//   - Floating-point operations are never reassociated or fused.
package opt

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// An Optimizer runs passes over one function at a time, reusing its buffers.
// The zero Optimizer is ready for use.
type Optimizer struct {
	*ssa.Func // the function that the current pass works on
	graph     cfg.Graph

	// The state of Simplify.
	walk
	memory
	slots      []ssa.Value  // the hash table of value numbering
	preheaders []*ssa.Block // by loop; nil for a loop that has none

	// Buffers of the other passes.
	extents  cfg.Extents
	useBlock []blockRef // by value
	marked   []bool     // by value
	work     []ssa.Value
	blocks   []*ssa.Block
}

// A blockRef is a block's ID plus one, so that the zero value stands for no block.
type blockRef int32

const noBlock blockRef = 0

func refTo(b *ssa.Block) blockRef { return blockRef(b.ID + 1) }

func (r blockRef) id() int32 { return int32(r) - 1 }
