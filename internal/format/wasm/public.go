package wasm

import public "github.com/tamarack/tamarack/wasm"

// The types that the public package defines, so that one import gives the whole model.
type (
	ValType    = public.ValType
	HeapType   = public.HeapType
	TypeKind   = public.TypeKind
	ExternKind = public.ExternKind
	Limits     = public.Limits
	MemoryType = public.MemoryType
	Features   = public.Features
)

// Their values.
const (
	I32  = public.I32
	I64  = public.I64
	F32  = public.F32
	F64  = public.F64
	V128 = public.V128
	I8   = public.I8
	I16  = public.I16

	FuncRef   = public.FuncRef
	ExternRef = public.ExternRef
	AnyRef    = public.AnyRef
	ExnRef    = public.ExnRef

	HeapNoExn    = public.HeapNoExn
	HeapNoFunc   = public.HeapNoFunc
	HeapNoExtern = public.HeapNoExtern
	HeapNone     = public.HeapNone
	HeapFunc     = public.HeapFunc
	HeapExtern   = public.HeapExtern
	HeapAny      = public.HeapAny
	HeapEq       = public.HeapEq
	HeapI31      = public.HeapI31
	HeapStruct   = public.HeapStruct
	HeapArray    = public.HeapArray
	HeapExn      = public.HeapExn

	FuncKind   = public.FuncKind
	StructKind = public.StructKind
	ArrayKind  = public.ArrayKind

	ExternFunc   = public.ExternFunc
	ExternTable  = public.ExternTable
	ExternMemory = public.ExternMemory
	ExternGlobal = public.ExternGlobal
	ExternTag    = public.ExternTag

	MutableGlobals     = public.MutableGlobals
	SignExtension      = public.SignExtension
	SaturatingTrunc    = public.SaturatingTrunc
	MultiValue         = public.MultiValue
	BulkMemory         = public.BulkMemory
	ReferenceTypes     = public.ReferenceTypes
	SIMD               = public.SIMD
	ExtendedConst      = public.ExtendedConst
	TailCalls          = public.TailCalls
	Exceptions         = public.Exceptions
	MultiMemory        = public.MultiMemory
	Memory64           = public.Memory64
	FunctionReferences = public.FunctionReferences
	GC                 = public.GC
	RelaxedSIMD        = public.RelaxedSIMD
	Threads            = public.Threads
	LegacyExceptions   = public.LegacyExceptions
	CustomPageSizes    = public.CustomPageSizes
	WideArithmetic     = public.WideArithmetic
	AllFeatures        = public.AllFeatures
)

// Ref returns the type of references to h.
func Ref(h HeapType, nullable bool) ValType { return public.Ref(h, nullable) }
