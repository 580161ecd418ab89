package ir

import (
	"github.com/tamarack/tamarack/internal/ssa"
)

// An Op is an operation for [Builder.Op], [Builder.Lane] or [Builder.Access]. It has the meaning of
// the WebAssembly instructions of the same name. The numeric values may change between releases.
type Op uint16

// String returns op as the text form spells it.
func (op Op) String() string { return op.core().String() }

// core returns the internal operation, or ssa.Invalid if op is none of the constants below.
func (op Op) core() ssa.Op {
	c := ssa.Op(op)
	if c >= ssa.NumOps || !c.ExistsAt(ssa.Portable) {
		return ssa.Invalid
	}
	convertsPtr := c.Class() == ssa.ClassPointer && c != ssa.PtrSize
	if c.Computes() || c.HasAddress() || convertsPtr {
		return c
	}
	return ssa.Invalid
}

// The comparisons. On scalars they give an I32 that is 0 or 1. Those that end in S
// or U are for integers, and Lt, Gt, Le and Ge for floats.
const (
	Eq  = Op(ssa.Eq)
	Ne  = Op(ssa.Ne)
	LtS = Op(ssa.LtS)
	LtU = Op(ssa.LtU)
	GtS = Op(ssa.GtS)
	GtU = Op(ssa.GtU)
	LeS = Op(ssa.LeS)
	LeU = Op(ssa.LeU)
	GeS = Op(ssa.GeS)
	GeU = Op(ssa.GeU)
	Lt  = Op(ssa.Lt)
	Gt  = Op(ssa.Gt)
	Le  = Op(ssa.Le)
	Ge  = Op(ssa.Ge)
)

// Arithmetic. Integers wrap, and shift counts are taken modulo the width. Division
// traps on zero, and DivS also on overflow.
const (
	Add      = Op(ssa.Add)
	Mul      = Op(ssa.Mul)
	And      = Op(ssa.And)
	Or       = Op(ssa.Or)
	Xor      = Op(ssa.Xor)
	Sub      = Op(ssa.Sub)
	Shl      = Op(ssa.Shl)
	ShrS     = Op(ssa.ShrS)
	ShrU     = Op(ssa.ShrU)
	Rotl     = Op(ssa.Rotl)
	Rotr     = Op(ssa.Rotr)
	Div      = Op(ssa.Div)
	Min      = Op(ssa.Min)
	Max      = Op(ssa.Max)
	Copysign = Op(ssa.Copysign)
	DivS     = Op(ssa.DivS)
	DivU     = Op(ssa.DivU)
	RemS     = Op(ssa.RemS)
	RemU     = Op(ssa.RemU)
	Clz      = Op(ssa.Clz)
	Ctz      = Op(ssa.Ctz)
	Popcnt   = Op(ssa.Popcnt)
	Abs      = Op(ssa.Abs)
	Neg      = Op(ssa.Neg)
	Ceil     = Op(ssa.Ceil)
	Floor    = Op(ssa.Floor)
	Trunc    = Op(ssa.Trunc)
	Nearest  = Op(ssa.Nearest)
	Sqrt     = Op(ssa.Sqrt)
)

// The scalar conversions. WrapI64, ExtendI32S and ExtendI32U also give a Ptr. The
// truncations trap outside their range, unless they saturate.
const (
	WrapI64      = Op(ssa.WrapI64)
	ExtendI32S   = Op(ssa.ExtendI32S)
	ExtendI32U   = Op(ssa.ExtendI32U)
	Extend8S     = Op(ssa.Extend8S)
	Extend16S    = Op(ssa.Extend16S)
	Extend32S    = Op(ssa.Extend32S)
	TruncF32S    = Op(ssa.TruncF32S)
	TruncF32U    = Op(ssa.TruncF32U)
	TruncF64S    = Op(ssa.TruncF64S)
	TruncF64U    = Op(ssa.TruncF64U)
	TruncSatF32S = Op(ssa.TruncSatF32S)
	TruncSatF32U = Op(ssa.TruncSatF32U)
	TruncSatF64S = Op(ssa.TruncSatF64S)
	TruncSatF64U = Op(ssa.TruncSatF64U)
	ConvertI32S  = Op(ssa.ConvertI32S)
	ConvertI32U  = Op(ssa.ConvertI32U)
	ConvertI64S  = Op(ssa.ConvertI64S)
	ConvertI64U  = Op(ssa.ConvertI64U)
	DemoteF64    = Op(ssa.DemoteF64)
	PromoteF32   = Op(ssa.PromoteF32)
	Reinterpret  = Op(ssa.Reinterpret)
	WrapPtr      = Op(ssa.WrapPtr)
	ExtendPtrS   = Op(ssa.ExtendPtrS)
	ExtendPtrU   = Op(ssa.ExtendPtrU)
)

// The operations on vectors. A name leaves out the shape of the operands, so wasm's
// i32x4.extend_low_i16x8_s is ExtendLowS on I32x4. Bitwise ones have the shape V128.
const (
	ExtractLane       = Op(ssa.ExtractLane)
	ExtractLaneS      = Op(ssa.ExtractLaneS)
	ExtractLaneU      = Op(ssa.ExtractLaneU)
	ReplaceLane       = Op(ssa.ReplaceLane)
	Splat             = Op(ssa.Splat)
	Not               = Op(ssa.Not)
	AnyTrue           = Op(ssa.AnyTrue)
	AllTrue           = Op(ssa.AllTrue)
	Bitmask           = Op(ssa.Bitmask)
	ExtaddPairwiseS   = Op(ssa.ExtaddPairwiseS)
	ExtaddPairwiseU   = Op(ssa.ExtaddPairwiseU)
	ExtendLowS        = Op(ssa.ExtendLowS)
	ExtendLowU        = Op(ssa.ExtendLowU)
	ExtendHighS       = Op(ssa.ExtendHighS)
	ExtendHighU       = Op(ssa.ExtendHighU)
	TruncSatS         = Op(ssa.TruncSatS)
	TruncSatU         = Op(ssa.TruncSatU)
	TruncSatSZero     = Op(ssa.TruncSatSZero)
	TruncSatUZero     = Op(ssa.TruncSatUZero)
	ConvertS          = Op(ssa.ConvertS)
	ConvertU          = Op(ssa.ConvertU)
	ConvertLowS       = Op(ssa.ConvertLowS)
	ConvertLowU       = Op(ssa.ConvertLowU)
	DemoteZero        = Op(ssa.DemoteZero)
	PromoteLow        = Op(ssa.PromoteLow)
	AddSatS           = Op(ssa.AddSatS)
	AddSatU           = Op(ssa.AddSatU)
	MinS              = Op(ssa.MinS)
	MinU              = Op(ssa.MinU)
	MaxS              = Op(ssa.MaxS)
	MaxU              = Op(ssa.MaxU)
	AvgrU             = Op(ssa.AvgrU)
	Q15mulrSatS       = Op(ssa.Q15mulrSatS)
	ExtmulLowS        = Op(ssa.ExtmulLowS)
	ExtmulLowU        = Op(ssa.ExtmulLowU)
	ExtmulHighS       = Op(ssa.ExtmulHighS)
	ExtmulHighU       = Op(ssa.ExtmulHighU)
	DotS              = Op(ssa.DotS)
	Swizzle           = Op(ssa.Swizzle)
	Andnot            = Op(ssa.Andnot)
	NarrowS           = Op(ssa.NarrowS)
	NarrowU           = Op(ssa.NarrowU)
	SubSatS           = Op(ssa.SubSatS)
	SubSatU           = Op(ssa.SubSatU)
	Pmin              = Op(ssa.Pmin)
	Pmax              = Op(ssa.Pmax)
	Bitselect         = Op(ssa.Bitselect)
	RelaxedTruncS     = Op(ssa.RelaxedTruncS)
	RelaxedTruncU     = Op(ssa.RelaxedTruncU)
	RelaxedTruncSZero = Op(ssa.RelaxedTruncSZero)
	RelaxedTruncUZero = Op(ssa.RelaxedTruncUZero)
	RelaxedSwizzle    = Op(ssa.RelaxedSwizzle)
	RelaxedMin        = Op(ssa.RelaxedMin)
	RelaxedMax        = Op(ssa.RelaxedMax)
	RelaxedQ15mulrS   = Op(ssa.RelaxedQ15mulrS)
	RelaxedDotS       = Op(ssa.RelaxedDotS)
	RelaxedMadd       = Op(ssa.RelaxedMadd)
	RelaxedNmadd      = Op(ssa.RelaxedNmadd)
	RelaxedLaneselect = Op(ssa.RelaxedLaneselect)
	RelaxedDotAddS    = Op(ssa.RelaxedDotAddS)
)

// The accesses, for [Builder.Access]. Load extends with zeros and LoadS with the sign.
// Atomic ones are sequentially consistent, and must be aligned.
const (
	Load          = Op(ssa.Load)
	LoadS         = Op(ssa.LoadS)
	Store         = Op(ssa.Store)
	AtomicLoad    = Op(ssa.AtomicLoad)
	AtomicStore   = Op(ssa.AtomicStore)
	AtomicAdd     = Op(ssa.AtomicAdd)
	AtomicSub     = Op(ssa.AtomicSub)
	AtomicAnd     = Op(ssa.AtomicAnd)
	AtomicOr      = Op(ssa.AtomicOr)
	AtomicXor     = Op(ssa.AtomicXor)
	AtomicXchg    = Op(ssa.AtomicXchg)
	AtomicCmpxchg = Op(ssa.AtomicCmpxchg)
	AtomicWait    = Op(ssa.AtomicWait)
	AtomicNotify  = Op(ssa.AtomicNotify)
)
