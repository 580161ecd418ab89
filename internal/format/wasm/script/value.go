package script

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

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

var nanKeywords = [...]string{CanonicalNaN: "nan:canonical", ArithmeticNaN: "nan:arithmetic"}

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
	for i := range v.lanes() {
		if !v.matchesLane(i, lex.LaneOf(low, high, v.shape().Width, i)) {
			return false
		}
	}
	return true
}

func (v Value) matchesLane(i int, bits uint64) bool {
	// quiet has the bits that every quiet NaN has: the exponent, and the top bit of the payload.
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

func (v Value) shape() lex.Shape { return shapeOf(v.Lane) }

// shapeOf returns the shape whose lanes have the given type, and that of i64 for any other type.
func shapeOf(lane wasm.ValType) lex.Shape {
	for _, shape := range lex.Shapes {
		if shape.Lane == lane {
			return shape
		}
	}
	return shapeOf(wasm.I64)
}

func (v Value) lanes() int {
	if v.Type == wasm.V128 {
		return v.shape().Lanes()
	}
	return 1
}

func (v Value) lane(i int) uint64 { return lex.LaneOf(v.Low, v.High, v.shape().Width, i) }

// String returns v as a script spells it.
func (v Value) String() string {
	var words []string
	switch {
	case v.Form == Either:
		words = []string{"either"}
		for _, alternative := range v.Alternatives {
			words = append(words, alternative.String())
		}
	case v.Form == Number:
		words = []string{v.Type.String() + ".const"}
		if v.Type == wasm.V128 {
			words = append(words, v.shape().Name)
		}
		for i := range v.lanes() {
			words = append(words, v.laneString(i))
		}
	case v.Form == Host && v.Type == wasm.ExternRef:
		return fmt.Sprintf("(ref.extern %d)", v.Low)
	case v.Form == Host:
		return fmt.Sprintf("(ref.host %d)", v.Low)
	case v.Form == Null && v.Type == 0:
		return "(ref.null)"
	case v.Form == Null:
		return fmt.Sprintf("(ref.null %s)", v.Type.Heap())
	case v.Type == 0:
		return "(ref)"
	default:
		return fmt.Sprintf("(ref.%s)", v.Type.Heap())
	}
	return "(" + strings.Join(words, " ") + ")"
}

func (v Value) laneString(i int) string {
	shape := v.shape()
	switch {
	case v.pattern(i) != Exact:
		return nanKeywords[v.pattern(i)]
	case shape.IsFloat():
		return string(lex.AppendFloat(nil, v.lane(i), shape.Width))
	}
	unused := 64 - shape.Width
	signExtended := int64(v.lane(i)) << unused >> unused
	return strconv.FormatInt(signExtended, 10)
}
