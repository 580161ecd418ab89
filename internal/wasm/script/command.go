// Package script parses .wast scripts, the format of the official test suite.
package script

import "github.com/tamarack/tamarack/wasm"

// A Kind tells commands apart.
type Kind uint8

// The kinds of command, with the fields of Command that each sets.
const (
	Instantiate           Kind = iota // (module ...): Module and its Name; defines and instantiates
	Define                            // (module definition ...): Module and its Name
	Instance                          // (module instance $Name $Definition)
	Register                          // (register "Text" $Name)
	Do                                // a bare (invoke ...) or (get ...): Action
	AssertReturn                      // Action, Results
	AssertTrap                        // Action, or else a Module to instantiate; Text
	AssertExhaustion                  // Action, Text
	AssertException                   // Action
	AssertMalformed                   // Module, Text
	AssertInvalid                     // Module, Text
	AssertUnlinkable                  // Module, Text
	AssertMalformedCustom             // Module, Text
	AssertInvalidCustom               // Module, Text
)

var keywords = [...]string{
	Instantiate:           "module",
	Define:                "module definition",
	Instance:              "module instance",
	Register:              "register",
	Do:                    "action",
	AssertReturn:          "assert_return",
	AssertTrap:            "assert_trap",
	AssertExhaustion:      "assert_exhaustion",
	AssertException:       "assert_exception",
	AssertMalformed:       "assert_malformed",
	AssertInvalid:         "assert_invalid",
	AssertUnlinkable:      "assert_unlinkable",
	AssertMalformedCustom: "assert_malformed_custom",
	AssertInvalidCustom:   "assert_invalid_custom",
}

func (k Kind) String() string { return keywords[k] }

// IsAssertion reports whether k is one of the assert_ commands.
func (k Kind) IsAssertion() bool { return k >= AssertReturn }

// A Command is one step of a script. Identifiers are without their $; an empty
// one that refers to a module means the latest.
type Command struct {
	Kind       Kind
	Line       int
	Name       string // the identifier that the command binds, or that Register refers to
	Definition string // the module that Instance instantiates
	Module     *Module
	Action     *Action
	Results    []Value
	Text       string // the expected message, or the name to register under
}

// An Action calls an exported function or, with Get, reads an exported global.
type Action struct {
	Get      bool
	Instance string // empty for the latest
	Export   string
	Args     []Value
}

// A Form says what a Value stands for.
type Form uint8

// The forms of value. An argument is a Number, Null or Host.
const (
	// Number is an i32, i64, f32, f64 or v128 with the bits Low and High.
	Number Form = iota
	// Null is (ref.null t), of the nullable Type, or (ref.null), without one.
	Null
	// Host is the host's reference number Low: (ref.extern n), of Type
	// ExternRef, or (ref.host n), of Type AnyRef.
	Host
	// NonNull is any reference of the non-nullable Type: (ref.func),
	// (ref.extern), (ref.struct) and so on, or (ref), without a Type.
	NonNull
	// Either is any one of Alternatives.
	Either
)

// A NaN is a pattern that stands in for a float in an expected result.
type NaN uint8

// The patterns. Either sign matches.
const (
	Exact         NaN = iota // no pattern: the bits must be equal
	CanonicalNaN             // only the top bit of the payload is set
	ArithmeticNaN            // the top bit of the payload is set
)

// A Value is an argument or an expected result.
type Value struct {
	Form Form
	Type wasm.ValType
	// Low and High are the bits of a number, zero-extended.
	Low, High uint64
	// Lane is the type of a v128's lanes, I8 to F64, or else a number's Type.
	Lane wasm.ValType
	// NaNs holds the pattern of each float lane; a scalar is lane 0.
	NaNs         [4]NaN
	Alternatives []Value
}

// MatchesBits reports whether a number with the given bits is the one that v
// expects. Bits above the width of v's Type are ignored. It does not compare
// types, and for Either it tries each alternative.
func (v Value) MatchesBits(low, high uint64) bool {
	if v.Form != Number {
		for _, alternative := range v.Alternatives {
			if alternative.MatchesBits(low, high) {
				return true
			}
		}
		return false
	}
	got := Value{Lane: v.Lane, Low: low, High: high}
	for i := range v.lanes() {
		if !v.matchesLane(i, got.lane(i)) {
			return false
		}
	}
	return true
}

func (v Value) matchesLane(i int, bits uint64) bool {
	quiet, sign := uint64(0x7fc0_0000), uint64(1)<<31
	if v.Lane == wasm.F64 {
		quiet, sign = 0x7ff8<<48, 1<<63
	}
	switch v.pattern(i) {
	case CanonicalNaN:
		return bits&^sign == quiet
	case ArithmeticNaN:
		return bits&quiet == quiet
	}
	return bits == v.lane(i)
}

func (v Value) pattern(lane int) NaN {
	if lane < len(v.NaNs) {
		return v.NaNs[lane]
	}
	return Exact
}

func (v Value) laneBits() int {
	switch v.Lane {
	case wasm.I8:
		return 8
	case wasm.I16:
		return 16
	case wasm.I32, wasm.F32:
		return 32
	}
	return 64
}

func (v Value) lanes() int {
	if v.Type == wasm.V128 {
		return 128 / v.laneBits()
	}
	return 1
}

func (v Value) lane(i int) uint64 {
	width := v.laneBits()
	half := [2]uint64{v.Low, v.High}[i*width/64]
	return half >> (i * width % 64) & (1<<width - 1)
}
