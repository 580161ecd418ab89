// Package verify checks that a function is well-formed IR, at either level.
//
// Blocks that cannot be reached may remain, and so may aliases: a use of one is
// judged as a use of the value that it stands for. What only a module can
// tell, such as the type of a callee, is not checked.
package verify

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/text"
)

// An Error is the first fault in a function. Blocks and values go by the names
// that text.Print gives them.
type Error struct {
	Func        string
	Block       int    // its index, or -1
	Instruction string // its text, if the fault lies in one
	Pos         ir.Pos // of that instruction
	Message     string
}

func (e *Error) Error() string {
	place := fmt.Sprintf("function %q", e.Func)
	if e.Block >= 0 {
		place += fmt.Sprintf(", block b%d", e.Block)
	}
	if e.Instruction != "" {
		place += ", `" + e.Instruction + "`"
	}
	return place + ": " + e.Message
}

// Func returns an *Error if f is not well-formed. It does not change f.
func Func(f *ir.Func) error {
	if len(f.Blocks) == 0 {
		return &Error{Func: f.Name, Block: -1, Message: "it has no blocks"}
	}
	c := checker{f: f, places: make([]place, len(f.Insts))}
	// Each stage relies on those before it having passed in every block.
	for _, stage := range []func(*ir.Block) *Error{c.contents, c.edges, c.terminator, c.placement, c.types, c.uses} {
		for c.index, c.block = range f.Blocks {
			if err := stage(c.block); err != nil {
				return err
			}
		}
	}
	return nil
}

type checker struct {
	f          *ir.Func
	block      *ir.Block // being checked
	index      int       // of that block
	places     []place   // by value
	dominators *dominators
}

// A place is where a value is defined; the block is nil if it is in none.
type place struct {
	block *ir.Block
	index int
}

func (c *checker) fail(format string, args ...any) *Error {
	return &Error{Func: c.f.Name, Block: c.index, Message: fmt.Sprintf(format, args...)}
}

// failAt blames the current block's instruction i.
func (c *checker) failAt(i int, format string, args ...any) *Error {
	err := c.fail(format, args...)
	err.Instruction, err.Pos = text.Instruction(c.f, c.block, i), c.f.Inst(c.block.Insts[i]).Pos
	return err
}

// resolve follows aliases. It gives None for a cycle or a value that f lacks.
func (c *checker) resolve(v ir.Value) ir.Value {
	for range c.f.Insts {
		if int(v) >= len(c.f.Insts) {
			break
		}
		if c.f.Inst(v).Op != ir.Alias {
			return v
		}
		v = c.f.Inst(v).Args[0]
	}
	return ir.None
}
