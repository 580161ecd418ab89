// Package verify checks that a function is well-formed IR of its level.
//
// Blocks that cannot be reached may remain, and so may aliases: a use of one is
// judged as a use of the value that it stands for. What only a module can
// tell, such as the type of a callee, is checked in portable functions alone.
//
// Func, in verify.go, runs the stages in order. structure.go checks blocks, edges and where
// instructions stand; types.go their types and immediates; portable.go the further rules for
// portable functions; and dominance.go that values are defined before they are used. module.go
// checks a portable module's symbols, and error.go says where a fault is.
//
// A function whose name ends in Fault returns a message for what is wrong, or "" if nothing is.
package verify

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// Func returns an *Error if f is not well-formed. It does not change f.
func Func(f *ssa.Func) error {
	if len(f.Blocks) == 0 {
		return &Error{Kind: ssa.FuncSymbol.String(), Name: f.Name, Message: "it has no blocks"}
	}
	c := checker{f: f, places: make([]place, len(f.Insts))}
	// Each stage relies on those before it having passed in every block.
	stages := []func(*ssa.Block) *Error{c.contents, c.edges, c.terminator, c.placement, c.types, c.portable, c.uses}
	for _, stage := range stages {
		for i, b := range f.Blocks {
			c.index = i
			c.block = b
			if err := stage(b); err != nil {
				return err
			}
		}
	}
	return nil
}

type checker struct {
	f          *ssa.Func
	block      *ssa.Block  // being checked
	index      int         // of that block
	places     []place     // by value
	dominators *dominators // nil until the last stage
}

// A place is where a value is defined; the block is nil if it is in none.
type place struct {
	block *ssa.Block
	index int
}

// fail blames the current block.
func (c *checker) fail(format string, args ...any) *Error {
	return InBlock(c.f, c.block, format, args...)
}

// failAt blames the current block's instruction i.
func (c *checker) failAt(i int, format string, args ...any) *Error {
	return At(c.f, c.block, i, format, args...)
}

func (c *checker) label(b *ssa.Block) string { return tir.Label(c.f, b) }

// resolve follows aliases. It gives None for a cycle or a value that f lacks.
func (c *checker) resolve(v ssa.Value) ssa.Value {
	for range c.f.Insts {
		if int(v) >= len(c.f.Insts) {
			break
		}
		if c.f.Inst(v).Op != ssa.Alias {
			return v
		}
		v = c.f.Inst(v).Args[0]
	}
	return ssa.None
}
