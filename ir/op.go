package ir

import (
	core "github.com/tamarack/tamarack/internal/ir"
)

// An Op is an operation, which means what the wasm instructions of that name do.
// Its number may differ between releases.
type Op uint16

// String returns op as the text form spells it.
func (op Op) String() string { return op.core().String() }

// core makes what is none of the constants below Invalid.
func (op Op) core() core.Op {
	c := core.Op(op)
	if c >= core.NumOps || !c.ExistsAt(core.Portable) {
		return core.Invalid
	}
	if c.Computes() || c.HasAddress() || c.Class() == core.ClassPointer && c != core.PtrSize {
		return c
	}
	return core.Invalid
}

// The comparisons. On scalars they give an I32 that is 0 or 1. Those that end in S
// or U are for integers, and Lt, Gt, Le and Ge for floats.
const (
	Eq  = Op(core.Eq)
	Ne  = Op(core.Ne)
	LtS = Op(core.LtS)
	LtU = Op(core.LtU)
	GtS = Op(core.GtS)
	GtU = Op(core.GtU)
	LeS = Op(core.LeS)
	LeU = Op(core.LeU)
	GeS = Op(core.GeS)
	GeU = Op(core.GeU)
	Lt  = Op(core.Lt)
	Gt  = Op(core.Gt)
	Le  = Op(core.Le)
	Ge  = Op(core.Ge)
)

// Arithmetic. Integers wrap, and shift counts are taken modulo the width. Division
// traps on zero, and DivS also on overflow.
const (
	Add      = Op(core.Add)
	Mul      = Op(core.Mul)
	And      = Op(core.And)
	Or       = Op(core.Or)
	Xor      = Op(core.Xor)
	Sub      = Op(core.Sub)
	Shl      = Op(core.Shl)
	ShrS     = Op(core.ShrS)
	ShrU     = Op(core.ShrU)
	Rotl     = Op(core.Rotl)
	Rotr     = Op(core.Rotr)
	Div      = Op(core.Div)
	Min      = Op(core.Min)
	Max      = Op(core.Max)
	Copysign = Op(core.Copysign)
	DivS     = Op(core.DivS)
	DivU     = Op(core.DivU)
	RemS     = Op(core.RemS)
	RemU     = Op(core.RemU)
	Clz      = Op(core.Clz)
	Ctz      = Op(core.Ctz)
	Popcnt   = Op(core.Popcnt)
	Abs      = Op(core.Abs)
	Neg      = Op(core.Neg)
	Ceil     = Op(core.Ceil)
	Floor    = Op(core.Floor)
	Trunc    = Op(core.Trunc)
	Nearest  = Op(core.Nearest)
	Sqrt     = Op(core.Sqrt)
)

// The scalar conversions. WrapI64, ExtendI32S and ExtendI32U also give a Ptr. The
// truncations trap outside their range, unless they saturate.
const (
	WrapI64      = Op(core.WrapI64)
	ExtendI32S   = Op(core.ExtendI32S)
	ExtendI32U   = Op(core.ExtendI32U)
	Extend8S     = Op(core.Extend8S)
	Extend16S    = Op(core.Extend16S)
	Extend32S    = Op(core.Extend32S)
	TruncF32S    = Op(core.TruncF32S)
	TruncF32U    = Op(core.TruncF32U)
	TruncF64S    = Op(core.TruncF64S)
	TruncF64U    = Op(core.TruncF64U)
	TruncSatF32S = Op(core.TruncSatF32S)
	TruncSatF32U = Op(core.TruncSatF32U)
	TruncSatF64S = Op(core.TruncSatF64S)
	TruncSatF64U = Op(core.TruncSatF64U)
	ConvertI32S  = Op(core.ConvertI32S)
	ConvertI32U  = Op(core.ConvertI32U)
	ConvertI64S  = Op(core.ConvertI64S)
	ConvertI64U  = Op(core.ConvertI64U)
	DemoteF64    = Op(core.DemoteF64)
	PromoteF32   = Op(core.PromoteF32)
	Reinterpret  = Op(core.Reinterpret)
	WrapPtr      = Op(core.WrapPtr)
	ExtendPtrS   = Op(core.ExtendPtrS)
	ExtendPtrU   = Op(core.ExtendPtrU)
)

// The operations on vectors. A name leaves out the shape of the operands, so wasm's
// i32x4.extend_low_i16x8_s is ExtendLowS on I32x4. Bitwise ones have the shape V128.
const (
	ExtractLane       = Op(core.ExtractLane)
	ExtractLaneS      = Op(core.ExtractLaneS)
	ExtractLaneU      = Op(core.ExtractLaneU)
	ReplaceLane       = Op(core.ReplaceLane)
	Splat             = Op(core.Splat)
	Not               = Op(core.Not)
	AnyTrue           = Op(core.AnyTrue)
	AllTrue           = Op(core.AllTrue)
	Bitmask           = Op(core.Bitmask)
	ExtaddPairwiseS   = Op(core.ExtaddPairwiseS)
	ExtaddPairwiseU   = Op(core.ExtaddPairwiseU)
	ExtendLowS        = Op(core.ExtendLowS)
	ExtendLowU        = Op(core.ExtendLowU)
	ExtendHighS       = Op(core.ExtendHighS)
	ExtendHighU       = Op(core.ExtendHighU)
	TruncSatS         = Op(core.TruncSatS)
	TruncSatU         = Op(core.TruncSatU)
	TruncSatSZero     = Op(core.TruncSatSZero)
	TruncSatUZero     = Op(core.TruncSatUZero)
	ConvertS          = Op(core.ConvertS)
	ConvertU          = Op(core.ConvertU)
	ConvertLowS       = Op(core.ConvertLowS)
	ConvertLowU       = Op(core.ConvertLowU)
	DemoteZero        = Op(core.DemoteZero)
	PromoteLow        = Op(core.PromoteLow)
	AddSatS           = Op(core.AddSatS)
	AddSatU           = Op(core.AddSatU)
	MinS              = Op(core.MinS)
	MinU              = Op(core.MinU)
	MaxS              = Op(core.MaxS)
	MaxU              = Op(core.MaxU)
	AvgrU             = Op(core.AvgrU)
	Q15mulrSatS       = Op(core.Q15mulrSatS)
	ExtmulLowS        = Op(core.ExtmulLowS)
	ExtmulLowU        = Op(core.ExtmulLowU)
	ExtmulHighS       = Op(core.ExtmulHighS)
	ExtmulHighU       = Op(core.ExtmulHighU)
	DotS              = Op(core.DotS)
	Swizzle           = Op(core.Swizzle)
	Andnot            = Op(core.Andnot)
	NarrowS           = Op(core.NarrowS)
	NarrowU           = Op(core.NarrowU)
	SubSatS           = Op(core.SubSatS)
	SubSatU           = Op(core.SubSatU)
	Pmin              = Op(core.Pmin)
	Pmax              = Op(core.Pmax)
	Bitselect         = Op(core.Bitselect)
	RelaxedTruncS     = Op(core.RelaxedTruncS)
	RelaxedTruncU     = Op(core.RelaxedTruncU)
	RelaxedTruncSZero = Op(core.RelaxedTruncSZero)
	RelaxedTruncUZero = Op(core.RelaxedTruncUZero)
	RelaxedSwizzle    = Op(core.RelaxedSwizzle)
	RelaxedMin        = Op(core.RelaxedMin)
	RelaxedMax        = Op(core.RelaxedMax)
	RelaxedQ15mulrS   = Op(core.RelaxedQ15mulrS)
	RelaxedDotS       = Op(core.RelaxedDotS)
	RelaxedMadd       = Op(core.RelaxedMadd)
	RelaxedNmadd      = Op(core.RelaxedNmadd)
	RelaxedLaneselect = Op(core.RelaxedLaneselect)
	RelaxedDotAddS    = Op(core.RelaxedDotAddS)
)

// The accesses, for [Builder.Access]. Load extends with zeros and LoadS with the sign.
// Atomic ones are sequentially consistent, and must be aligned.
const (
	Load          = Op(core.Load)
	LoadS         = Op(core.LoadS)
	Store         = Op(core.Store)
	AtomicLoad    = Op(core.AtomicLoad)
	AtomicStore   = Op(core.AtomicStore)
	AtomicAdd     = Op(core.AtomicAdd)
	AtomicSub     = Op(core.AtomicSub)
	AtomicAnd     = Op(core.AtomicAnd)
	AtomicOr      = Op(core.AtomicOr)
	AtomicXor     = Op(core.AtomicXor)
	AtomicXchg    = Op(core.AtomicXchg)
	AtomicCmpxchg = Op(core.AtomicCmpxchg)
	AtomicWait    = Op(core.AtomicWait)
	AtomicNotify  = Op(core.AtomicNotify)
)
