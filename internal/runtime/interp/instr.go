package interp

import "github.com/tamarack/tamarack/internal/ssa"

// An instr is one instruction of the register machine. Most compute
//
//	slot d = x op y,  where x = slot a  and  y = slot b + imm.
//
// Slot 0 holds zero, so y can be a value (imm is 0) or a constant (b is 0), and no operation needs
// a second form for constants. The opcodes below say where they use c, or use d in another way.
type instr struct {
	opcode     opcode
	shape      ssa.Type
	op         ssa.Op // with shape, the IR operation that it was made from
	d, a, b, c uint32
	pos        ssa.Pos
	imm        uint64
}

type opcode uint8

// Values are extended with zeros, so an opcode without a width serves both i32 and i64.
const (
	// dispatch leaves these to the slow path.
	opPerform  opcode = iota // op, by machine.perform, with the operands of site c
	opScalar                 // op through package numeric
	opVector                 // likewise, with a third operand in slot c and the lane in imm
	opToScalar               // an opVector that gives a scalar
	opExit                   // the end of a call from Go

	opMove // d is y
	opMoveVector
	opVectorConst // d is vector constant number c
	opSelect      // d is slot c if x is not 0, else y
	opSelectNot   // d is y if x is not 0, else slot c
	opGlobalGet   // d is global number c
	opGlobalSet   // global number c becomes y
	opFuelGet
	opFuelSet

	opAnd
	opOr
	opXor
	opAdd32
	opSub32
	opMul32
	opShl32
	opShrS32
	opShrU32
	opRotl32
	opRotr32
	opDivS32
	opRemS32
	opDivU32
	opRemU32
	opAdd64
	opSub64
	opMul64
	opShl64
	opShrS64
	opShrU64
	opRotl64
	opRotr64
	opDivU64
	opRemU64
	opExtend8To32
	opExtend16To32
	opExtend32To64

	opAddF32
	opSubF32
	opMulF32
	opDivF32
	opLtF32
	opGtF32
	opLeF32
	opGeF32
	opAddF64
	opSubF64
	opMulF64
	opDivF64
	opSqrtF64
	opLtF64
	opGtF64
	opLeF64
	opGeF64
	opConvertI32ToF64

	opAndVector
	opOrVector
	opXorVector
	opAddI32x4
	opAddF64x2
	opSubF64x2
	opMulF64x2

	// The comparisons of integers. Adding ifOffset to one gives the opcode that jumps to d if it holds.
	opEq
	opNe
	opLtU
	opGtU
	opLeU
	opGeU
	opLtS32
	opGtS32
	opLeS32
	opGeS32
	opLtS64
	opGtS64
	opLeS64
	opGeS64
	opIfEq
	opIfNe
	opIfLtU
	opIfGtU
	opIfLeU
	opIfGeU
	opIfLtS32
	opIfGtS32
	opIfLeS32
	opIfGeS32
	opIfLtS64
	opIfGtS64
	opIfLeS64
	opIfGeS64

	opJump   // to d
	opSwitch // to tables[c+x], or to the default, tables[c+y], if x is larger

	// Calls take their arguments from site c, and leave a lone scalar result in d.
	opCall         // of function imm
	opCallIndirect // of element x
	opReturn       // of y, or of nothing

	// Accesses to a 32-bit memory 0, at offset c. A load's address is x plus y, and a
	// store's is x plus the number d, both wrapping.
	opLoad8
	opLoad16
	opLoad32
	opLoad64
	opLoad128
	opLoad8S32
	opLoad16S32
	opLoad32S64
	opStore8
	opStore16
	opStore32
	opStore64
	opStore128

	ifOffset = opIfEq - opEq
)

// arithmetic gives the opcode for an operation on a shape, or opPerform if it has none of its own.
var arithmetic = [ssa.NumOps][ssa.NumTypes]opcode{
	ssa.Eq:  {ssa.I32: opEq, ssa.I64: opEq},
	ssa.Ne:  {ssa.I32: opNe, ssa.I64: opNe},
	ssa.LtU: {ssa.I32: opLtU, ssa.I64: opLtU},
	ssa.GtU: {ssa.I32: opGtU, ssa.I64: opGtU},
	ssa.LeU: {ssa.I32: opLeU, ssa.I64: opLeU},
	ssa.GeU: {ssa.I32: opGeU, ssa.I64: opGeU},
	ssa.LtS: {ssa.I32: opLtS32, ssa.I64: opLtS64},
	ssa.GtS: {ssa.I32: opGtS32, ssa.I64: opGtS64},
	ssa.LeS: {ssa.I32: opLeS32, ssa.I64: opLeS64},
	ssa.GeS: {ssa.I32: opGeS32, ssa.I64: opGeS64},
	ssa.Lt:  {ssa.F32: opLtF32, ssa.F64: opLtF64},
	ssa.Gt:  {ssa.F32: opGtF32, ssa.F64: opGtF64},
	ssa.Le:  {ssa.F32: opLeF32, ssa.F64: opLeF64},
	ssa.Ge:  {ssa.F32: opGeF32, ssa.F64: opGeF64},

	ssa.And:  {ssa.I32: opAnd, ssa.I64: opAnd, ssa.V128: opAndVector},
	ssa.Or:   {ssa.I32: opOr, ssa.I64: opOr, ssa.V128: opOrVector},
	ssa.Xor:  {ssa.I32: opXor, ssa.I64: opXor, ssa.V128: opXorVector},
	ssa.Add:  {ssa.I32: opAdd32, ssa.I64: opAdd64, ssa.F32: opAddF32, ssa.F64: opAddF64, ssa.I32x4: opAddI32x4, ssa.F64x2: opAddF64x2},
	ssa.Sub:  {ssa.I32: opSub32, ssa.I64: opSub64, ssa.F32: opSubF32, ssa.F64: opSubF64, ssa.F64x2: opSubF64x2},
	ssa.Mul:  {ssa.I32: opMul32, ssa.I64: opMul64, ssa.F32: opMulF32, ssa.F64: opMulF64, ssa.F64x2: opMulF64x2},
	ssa.Div:  {ssa.F32: opDivF32, ssa.F64: opDivF64},
	ssa.Sqrt: {ssa.F64: opSqrtF64},
	ssa.Shl:  {ssa.I32: opShl32, ssa.I64: opShl64},
	ssa.ShrS: {ssa.I32: opShrS32, ssa.I64: opShrS64},
	ssa.ShrU: {ssa.I32: opShrU32, ssa.I64: opShrU64},
	ssa.Rotl: {ssa.I32: opRotl32, ssa.I64: opRotl64},
	ssa.Rotr: {ssa.I32: opRotr32, ssa.I64: opRotr64},
	ssa.DivS: {ssa.I32: opDivS32},
	ssa.RemS: {ssa.I32: opRemS32},
	ssa.DivU: {ssa.I32: opDivU32, ssa.I64: opDivU64},
	ssa.RemU: {ssa.I32: opRemU32, ssa.I64: opRemU64},

	ssa.WrapI64:     {ssa.I32: opAdd32},
	ssa.Extend8S:    {ssa.I32: opExtend8To32},
	ssa.Extend16S:   {ssa.I32: opExtend16To32},
	ssa.Extend32S:   {ssa.I64: opExtend32To64},
	ssa.ExtendI32S:  {ssa.I64: opExtend32To64},
	ssa.ConvertI32S: {ssa.F64: opConvertI32ToF64},
}

// accesses gives the opcodes for loads and stores by their size in bytes, with opPerform for none.
var accesses = [...]struct{ load, signed32, signed64, store opcode }{
	1:  {opLoad8, opLoad8S32, opPerform, opStore8},
	2:  {opLoad16, opLoad16S32, opPerform, opStore16},
	4:  {opLoad32, opPerform, opLoad32S64, opStore32},
	8:  {load: opLoad64, store: opStore64},
	16: {load: opLoad128, store: opStore128},
}

// jumpsToD reports whether d is the target of a jump.
func (o opcode) jumpsToD() bool { return opIfEq <= o && o <= opJump }

func (o opcode) isAccess() bool { return opLoad8 <= o && o <= opStore128 }

// slotCount returns how many slots a value of type t takes.
func slotCount(t ssa.Type) uint32 { return uint32(t.Size()+7) / 8 }
