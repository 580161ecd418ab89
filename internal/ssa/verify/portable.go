package verify

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/ssa"
)

// portable checks the rules for portable functions that go beyond the types of operands.
func (c *checker) portable(b *ssa.Block) *Error {
	if !c.f.IsPortable() {
		return nil
	}
	for i, v := range b.Insts {
		if fault := c.portableFault(b, v, b.Insts[i+1:]); fault != "" {
			return c.failAt(i, "%s", fault)
		}
	}
	return nil
}

// portableFault checks the instruction v of b, which rest follows.
func (c *checker) portableFault(b *ssa.Block, v ssa.Value, rest []ssa.Value) string {
	f := c.f
	symbols := f.Source.Module.Symbols
	switch inst := f.Inst(v); inst.Op {
	case ssa.GlobalSet:
		if symbols[inst.Index()].ReadOnly {
			return "the global is constant"
		}
	case ssa.StackMap:
		if next := f.Inst(rest[0]).Op; next != ssa.Call && next != ssa.CallAddress {
			return "a call must follow it directly"
		}
	case ssa.Invoke:
		handler := b.Succs[1].Block
		afterPhis := handler.Insts[len(f.Phis(handler))]
		if f.Inst(afterPhis).Op != ssa.Caught {
			return fmt.Sprintf("its handler, %s, must start with caught", c.label(handler))
		}
	case ssa.ReturnCall:
		return c.tailCallFault(symbols[inst.Index()])
	case ssa.Call:
		return c.callFault(symbols[inst.Index()], f.Args(v), f.ResultTypes(rest))
	}
	return ""
}

func (c *checker) tailCallFault(callee *ssa.Symbol) string {
	if callee.Variadic {
		return "a tail call cannot be variadic"
	}
	if own := c.f.Signature.Results; !slices.Equal(callee.Signature.Results, own) {
		return fmt.Sprintf("the callee returns %v, but this function %v", callee.Signature.Results, own)
	}
	return ""
}

func (c *checker) callFault(callee *ssa.Symbol, args []ssa.Value, results []ssa.Type) string {
	if !slices.Equal(results, callee.Signature.Results) {
		return fmt.Sprintf("the callee returns %v, not %v", callee.Signature.Results, results)
	}
	for i := len(callee.Signature.Params); i < len(args); i++ {
		if t := c.f.TypeOf(args[i]); t == ssa.F32 || t == ssa.Ref {
			return fmt.Sprintf("operand %d is %v, which C cannot take as a variadic argument", i, t)
		}
	}
	return ""
}
