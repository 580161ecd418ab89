package interp

import "github.com/tamarack/tamarack/internal/ir"

// An instr computes slot d from x, which is slot a, and y, which is slot b plus
// imm. Since slot 0 holds zero, y can be a value or a constant, and no operation
// needs a second form for constants.
type instr struct {
	opcode     opcode
	shape      ir.Type
	op         ir.Op // with shape, what it was made from
	d, a, b, c uint32
	pos        ir.Pos
	imm        uint64
}

type opcode uint8

// Values are zero-extended, so an opcode without a width serves both.
const (
	// These are left to Go.
	opPerform  opcode = iota // op, with the operands of site c
	opScalar                 // op through package numeric
	opVector                 // likewise, with a third operand in slot c and the lane in imm
	opToScalar               // an opVector that gives a scalar
	opExit                   // the end of a call from Go

	opMove // d is y
	opMoveVector
	opVectorConst // number c
	opSelect      // slot c if x, else y
	opSelectNot   // y if x, else slot c
	opGlobalGet   // number c
	opGlobalSet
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

	// Comparisons, each with the opcode at ifOffset from it that goes to d if it holds.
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
	opSwitch // through the table from c on, whose last index is y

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

// arithmetic gives the opcodes of their own that operations have, by shape.
var arithmetic = [ir.NumOps][ir.NumTypes]opcode{
	ir.Eq:  {ir.I32: opEq, ir.I64: opEq},
	ir.Ne:  {ir.I32: opNe, ir.I64: opNe},
	ir.LtU: {ir.I32: opLtU, ir.I64: opLtU},
	ir.GtU: {ir.I32: opGtU, ir.I64: opGtU},
	ir.LeU: {ir.I32: opLeU, ir.I64: opLeU},
	ir.GeU: {ir.I32: opGeU, ir.I64: opGeU},
	ir.LtS: {ir.I32: opLtS32, ir.I64: opLtS64},
	ir.GtS: {ir.I32: opGtS32, ir.I64: opGtS64},
	ir.LeS: {ir.I32: opLeS32, ir.I64: opLeS64},
	ir.GeS: {ir.I32: opGeS32, ir.I64: opGeS64},
	ir.Lt:  {ir.F32: opLtF32, ir.F64: opLtF64},
	ir.Gt:  {ir.F32: opGtF32, ir.F64: opGtF64},
	ir.Le:  {ir.F32: opLeF32, ir.F64: opLeF64},
	ir.Ge:  {ir.F32: opGeF32, ir.F64: opGeF64},

	ir.And:  {ir.I32: opAnd, ir.I64: opAnd, ir.V128: opAndVector},
	ir.Or:   {ir.I32: opOr, ir.I64: opOr, ir.V128: opOrVector},
	ir.Xor:  {ir.I32: opXor, ir.I64: opXor, ir.V128: opXorVector},
	ir.Add:  {ir.I32: opAdd32, ir.I64: opAdd64, ir.F32: opAddF32, ir.F64: opAddF64, ir.I32x4: opAddI32x4, ir.F64x2: opAddF64x2},
	ir.Sub:  {ir.I32: opSub32, ir.I64: opSub64, ir.F32: opSubF32, ir.F64: opSubF64, ir.F64x2: opSubF64x2},
	ir.Mul:  {ir.I32: opMul32, ir.I64: opMul64, ir.F32: opMulF32, ir.F64: opMulF64, ir.F64x2: opMulF64x2},
	ir.Div:  {ir.F32: opDivF32, ir.F64: opDivF64},
	ir.Sqrt: {ir.F64: opSqrtF64},
	ir.Shl:  {ir.I32: opShl32, ir.I64: opShl64},
	ir.ShrS: {ir.I32: opShrS32, ir.I64: opShrS64},
	ir.ShrU: {ir.I32: opShrU32, ir.I64: opShrU64},
	ir.Rotl: {ir.I32: opRotl32, ir.I64: opRotl64},
	ir.Rotr: {ir.I32: opRotr32, ir.I64: opRotr64},
	ir.DivS: {ir.I32: opDivS32},
	ir.RemS: {ir.I32: opRemS32},
	ir.DivU: {ir.I32: opDivU32, ir.I64: opDivU64},
	ir.RemU: {ir.I32: opRemU32, ir.I64: opRemU64},

	ir.WrapI64:     {ir.I32: opAdd32},
	ir.Extend8S:    {ir.I32: opExtend8To32},
	ir.Extend16S:   {ir.I32: opExtend16To32},
	ir.Extend32S:   {ir.I64: opExtend32To64},
	ir.ExtendI32S:  {ir.I64: opExtend32To64},
	ir.ConvertI32S: {ir.F64: opConvertI32ToF64},
}

// accesses gives opcodes by the size of the access.
var accesses = [...]struct{ load, signed32, signed64, store opcode }{
	1:  {opLoad8, opLoad8S32, opPerform, opStore8},
	2:  {opLoad16, opLoad16S32, opPerform, opStore16},
	4:  {opLoad32, opPerform, opLoad32S64, opStore32},
	8:  {load: opLoad64, store: opStore64},
	16: {load: opLoad128, store: opStore128},
}

// slotCount returns how many slots a value of type t takes.
func slotCount(t ir.Type) uint32 { return uint32(t.Size()+7) / 8 }
