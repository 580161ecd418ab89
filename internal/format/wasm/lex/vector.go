package lex

import "github.com/tamarack/tamarack/internal/format/wasm"

// A Shape divides a number into lanes; a scalar has one.
type Shape struct {
	Name  string
	Lane  wasm.ValType
	Width int // of a lane, in bits
}

// Shapes are the ways to write a vector.
var Shapes = [...]Shape{
	{"i8x16", wasm.I8, 8},
	{"i16x8", wasm.I16, 16},
	{"i32x4", wasm.I32, 32},
	{"i64x2", wasm.I64, 64},
	{"f32x4", wasm.F32, 32},
	{"f64x2", wasm.F64, 64},
}

// IsFloat reports whether the lanes are floats.
func (s Shape) IsFloat() bool { return s.Lane == wasm.F32 || s.Lane == wasm.F64 }

// Lanes returns how many lanes of this shape a vector has.
func (s Shape) Lanes() int { return vectorBits / s.Width }

const vectorBits = 128

// Shape consumes the shape of a vector.
func (l *Lexer) Shape() Shape {
	for _, shape := range Shapes {
		if l.Accept(shape.Name) {
			return shape
		}
	}
	l.Unexpected("a vector shape such as i32x4")
	return Shape{}
}

// Lane consumes the literal of one lane.
func (l *Lexer) Lane(shape Shape) uint64 {
	if shape.IsFloat() {
		return l.Float(shape.Width)
	}
	return l.Int(shape.Width)
}

// Vector packs lanes of the given width into the two halves of a vector. It calls lane for each
// in order.
func Vector(width int, lane func(i int) uint64) (low, high uint64) {
	var halves [2]uint64
	for i := range vectorBits / width {
		bit := i * width
		halves[bit/64] |= lane(i) << (bit % 64)
	}
	return halves[0], halves[1]
}

// LaneOf returns lane i of a vector.
func LaneOf(low, high uint64, width, i int) uint64 {
	bit := i * width
	half := [2]uint64{low, high}[bit/64]
	return half >> (bit % 64) & (1<<width - 1)
}
