package wasm

import (
	"fmt"
	"strings"
)

// Features is a set of the proposals that have extended WebAssembly.
type Features uint32

// The features, each a set of one. None implies another.
const (
	// Core is what the first engines ran, and every module may use. It is in each of
	// the standard sets, so that none becomes empty when other features are taken out.
	Core Features = 1 << iota

	MutableGlobals     // importing and exporting them
	SignExtension      // i32.extend8_s and its like
	SaturatingTrunc    // i32.trunc_sat_f32_s and its like
	MultiValue         // several results, and blocks with parameters
	BulkMemory         // memory.copy, memory.fill, table.copy and passive segments
	ReferenceTypes     // funcref and externref as values, table instructions and several tables
	SIMD               // v128 and its instructions
	ExtendedConst      // arithmetic and the module's own globals in constant expressions
	TailCalls          // return_call and its like
	Exceptions         // tags, try_table and exnref
	MultiMemory        // several memories
	Memory64           // memories and tables with 64-bit addresses
	FunctionReferences // call_ref, and references that are typed or never null
	GC                 // structs, arrays, i31, casts, subtypes and recursive types
	RelaxedSIMD        // vector instructions whose results may depend on the machine
	Threads            // shared memories and atomic instructions
	LegacyExceptions   // tags, try, catch, delegate and rethrow
	CustomPageSizes    // memories with pages of one byte
	WideArithmetic     // i64.add128 and its like

	// AllFeatures has every feature that Tamarack supports.
	AllFeatures Features = 1<<iota - 1
)

// The versions of the standard.
const (
	Wasm1 = Core | MutableGlobals
	Wasm2 = Wasm1 | SignExtension | SaturatingTrunc | MultiValue | BulkMemory | ReferenceTypes | SIMD
	Wasm3 = Wasm2 | ExtendedConst | TailCalls | Exceptions | MultiMemory | Memory64 | FunctionReferences | GC | RelaxedSIMD
)

var featureNames = [...]struct {
	feature Features
	name    string
}{
	{Core, "core"},
	{MutableGlobals, "mutable-globals"},
	{SignExtension, "sign-extension"},
	{SaturatingTrunc, "saturating-trunc"},
	{MultiValue, "multi-value"},
	{BulkMemory, "bulk-memory"},
	{ReferenceTypes, "reference-types"},
	{SIMD, "simd"},
	{ExtendedConst, "extended-const"},
	{TailCalls, "tail-calls"},
	{Exceptions, "exceptions"},
	{MultiMemory, "multi-memory"},
	{Memory64, "memory64"},
	{FunctionReferences, "function-references"},
	{GC, "gc"},
	{RelaxedSIMD, "relaxed-simd"},
	{Threads, "threads"},
	{LegacyExceptions, "legacy-exceptions"},
	{CustomPageSizes, "custom-page-sizes"},
	{WideArithmetic, "wide-arithmetic"},
}

// Has reports whether every feature of other is in f.
func (f Features) Has(other Features) bool { return f&other == other }

// String lists the features in f, as in "core|simd".
func (f Features) String() string {
	if f == 0 {
		return "none"
	}
	var names []string
	for _, row := range featureNames {
		if f.Has(row.feature) {
			names = append(names, row.name)
		}
	}
	if unknown := f &^ AllFeatures; unknown != 0 {
		names = append(names, fmt.Sprintf("%#x", uint32(unknown)))
	}
	return strings.Join(names, "|")
}
