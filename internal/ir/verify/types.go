package verify

import (
	"cmp"
	"fmt"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/typing"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm"
)

func (c *checker) types(b *ir.Block) *Error {
	for i, v := range b.Insts {
		inst := c.f.Inst(v)
		if inst.Op == ir.Alias {
			continue
		}
		if !inst.Op.ExistsAt(c.f.Level) {
			return c.failAt(i, "a function at the %v level has no %v", c.f.Level, inst.Op)
		}
		fault := c.operandFault(v)
		if fault == "" {
			fault = cmp.Or(auxFault(inst), c.immediateFault(inst))
		}
		if fault != "" {
			return c.failAt(i, "%s", fault)
		}
	}
	return nil
}

func (c *checker) operandFault(v ir.Value) string {
	inst, args := c.f.Inst(v), c.f.Args(v)
	rule, ok := typing.In(c.f, inst)
	if inst.Op == ir.Return {
		rule.Least, rule.Exact = len(c.f.Signature.Results), true
	}
	switch {
	case !ok:
		return typing.Fault(c.f, inst)
	case !rule.Result.Has(inst.Type):
		return fmt.Sprintf("its type is %v, not %v", inst.Type, rule.Result)
	case len(args) < rule.Least, rule.Exact && len(args) > rule.Least:
		return fmt.Sprintf("it has %d operands, not %d", len(args), rule.Least)
	}
	for i, written := range args {
		arg := c.resolve(written)
		if arg == ir.None {
			return fmt.Sprintf("operand %d is no value", i)
		}
		def := c.f.Inst(arg)
		if !def.Op.Floats() && c.places[arg].block == nil {
			return fmt.Sprintf("operand %d, a %v, is in no block", i, def.Op)
		}
		if want := rule.Operand(c.f, inst, i, len(args)); !want.Has(def.Type) {
			return fmt.Sprintf("operand %d is %v, not %v", i, def.Type, want)
		}
	}
	return ""
}

// auxFault checks an Aux against its kind.
func auxFault(inst *ir.Inst) string {
	bits := inst.Aux.Bits()
	switch kind := inst.Op.Info().Aux; {
	case kind == ir.NoAux && bits != 0:
		return "it has an Aux, which its operation does not take"
	case kind == ir.AuxTrap && (bits == 0 || bits >= uint32(trap.NumCodes)):
		return "it names no trap"
	case kind == ir.AuxSpace && inst.Space() >= ir.SpaceLinear+ir.Space(ir.NumRegions):
		return "it names no space"
	case kind == ir.AuxOp && (bits == 0 || bits >= uint32(ir.NumOps)):
		return "it names no operation"
	case kind == ir.AuxAlignment && !isAlignment(bits):
		return badAlignment
	}
	return ""
}

func (c *checker) immediateFault(inst *ir.Inst) string {
	params := c.f.Signature.Params
	switch kind := inst.Op.Info().Imm; {
	case inst.Op == ir.Param && (inst.Imm >= uint64(len(params)) || params[inst.Imm] != inst.Type):
		return fmt.Sprintf("the signature has no parameter %d of type %v", inst.Imm, inst.Type)
	case kind == ir.ImmNumber && inst.Op.Has(ir.Regular) && inst.Imm >= uint64(16/inst.Shape.Lane().Size()):
		return fmt.Sprintf("%v has no lane %d", inst.Shape, inst.Imm)
	case kind == ir.ImmType && !wasm.ValType(inst.Imm).IsRef() && (inst.Op != ir.RefRefine || inst.Imm != 0):
		return "it names no reference type"
	case inst.Op == ir.Shuffle:
		const beyond = 0xe0e0e0e0e0e0e0e0
		lanes := c.resolve(inst.Args[2])
		if c.f.Inst(lanes).Op != ir.Const || (c.f.ConstBits(lanes)[0]|c.f.ConstBits(lanes)[1])&beyond != 0 {
			return "its lanes must be constants below 32"
		}
	}
	return ""
}

const badAlignment = "its alignment is not a power of two up to 65536"

func isAlignment(n uint32) bool { return n != 0 && n&(n-1) == 0 && n <= ir.MaxAlign }
