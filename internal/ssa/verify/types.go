package verify

import (
	"cmp"
	"fmt"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// types checks each instruction's level, operands, result, Aux and Imm.
func (c *checker) types(b *ssa.Block) *Error {
	for i, v := range b.Insts {
		inst := c.f.Inst(v)
		if inst.Op == ssa.Alias {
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

func (c *checker) operandFault(v ssa.Value) string {
	inst := c.f.Inst(v)
	args := c.f.Args(v)
	rule, ok := typing.In(c.f, inst)
	if typing.IsWide(c.f, inst) {
		rule, ok = typing.OfWide(c.f, inst)
	}
	if inst.Op == ssa.Return {
		rule.Least = len(c.f.Signature.Results)
		rule.Exact = true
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
		if arg == ssa.None {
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
func auxFault(inst *ssa.Inst) string {
	bits := inst.Aux.Bits()
	switch kind := inst.Op.Info().Aux; {
	case kind == ssa.NoAux && bits != 0:
		return "it has an Aux, which its operation does not take"
	case kind == ssa.AuxTrap && (bits == 0 || bits >= uint32(trap.NumCodes)):
		return "it names no trap"
	case kind == ssa.AuxSpace && inst.Space() >= ssa.SpaceLinear+ssa.Space(ssa.NumRegions):
		return "it names no space"
	case kind == ssa.AuxOp && (bits == 0 || bits >= uint32(ssa.NumOps)):
		return "it names no operation"
	case kind == ssa.AuxAlignment && !isAlignment(bits):
		return badAlignment
	}
	return ""
}

// immediateFault checks an Imm, and the lanes of a shuffle.
func (c *checker) immediateFault(inst *ssa.Inst) string {
	switch kind := inst.Op.Info().Imm; {
	case inst.Op == ssa.Param:
		params := c.f.Signature.Params
		if inst.Imm >= uint64(len(params)) || params[inst.Imm] != inst.Type {
			return fmt.Sprintf("the signature has no parameter %d of type %v", inst.Imm, inst.Type)
		}
	case kind == ssa.ImmNumber && inst.Op.Has(ssa.Regular):
		lanes := ssa.V128.Size() / inst.Shape.Lane().Size()
		if inst.Imm >= uint64(lanes) {
			return fmt.Sprintf("%v has no lane %d", inst.Shape, inst.Imm)
		}
	case kind == ssa.ImmType:
		onlyNonNull := inst.Op == ssa.RefRefine && inst.Imm == 0
		if !onlyNonNull && !wasm.ValType(inst.Imm).IsRef() {
			return "it names no reference type"
		}
	case inst.Op == ssa.Shuffle:
		if !c.isShuffleMask(c.resolve(inst.Args[2])) {
			return "its lanes must be constants below 32"
		}
	}
	return ""
}

func (c *checker) isShuffleMask(v ssa.Value) bool {
	if c.f.Inst(v).Op != ssa.Const {
		return false
	}
	const above31 = 0xe0e0e0e0e0e0e0e0 // in each byte
	halves := c.f.ConstBits(v)
	return (halves[0]|halves[1])&above31 == 0
}

const badAlignment = "its alignment is not a power of two up to 65536"

func isAlignment(n uint32) bool { return n != 0 && n&(n-1) == 0 && n <= ssa.MaxAlign }
