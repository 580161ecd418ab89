package wasmgen

import "strings"

// idioms are patterns that producers emit and optimizers look for. Capitals stand for:
//
//	X, Y  expressions of the type     T  the type
//	A, B  two variables of it         V  a shape of integer lanes
//	K     a constant                  C  a comparison of integers
//	S, R  shift counts that sum to    F  a comparison of floats
//	      the width                   U  a signedness
//	W     the other kind of integer   L  the lanes of a shuffle
var idioms = map[valType][]string{
	i32: append([]string{
		"(i32.wrap_i64 (i64.add (i64.extend_i32_u X) (i64.extend_i32_s K)))",
		"(i32.wrap_i64 (i64.shr_u W (i64.const 32)))",
		"(i32.wrap_i64 (i64.and W (i64.extend_i32_u K)))",
		"(i64.C (i64.extend_i32_u X) (i64.extend_i32_u Y))",
		"(i64.C (i64.extend_i32_s X) (i64.extend_i32_s K))",
		"(i64.C (i64.extend_i32_u X) (i64.extend_i32_s K))",
		"(i32.xor (i32.C X Y) (i32.const 1))",
		"(i32.eqz (i32.C X K))",
		"(i32.C (i32.and X K) K)",
		"(i32.and (i32.C X Y) (i32.C A K))",
		"(select (i32.const 0) (i32.const 1) X)",
		"(i32.or (i32.or (i32.shl A (i32.const 24)) (i32.shl (i32.and A (i32.const 0xff00)) (i32.const 8)))" +
			" (i32.or (i32.and (i32.shr_u A (i32.const 8)) (i32.const 0xff00)) (i32.shr_u A (i32.const 24))))",
	}, sharedIdioms...),
	i64: append([]string{
		"(i64.extend_i32_u (i32.wrap_i64 X))",
		"(i64.extend_i32_s (i32.wrap_i64 X))",
		"(i64.extend_i32_u (i64.C X Y))",
		"(i64.and X (i64.const 0xffffffff))",
		"(i64.add X (i64.shl (i64.extend_i32_u W) (i64.const 3)))",
		"(i64.mul (i64.extend_i32_u W) (i64.extend_i32_u W))",
		byteSwap64,
		halves.Replace("(i64.add (i64.add (i64.mul high<A> high<B>) high<" + firstCarry + ">) high<" + secondCarry + ">)"),
		halves.Replace("(i64.add high<" + firstCarry + "> (i64.add (i64.add X (i64.mul high<B> high<A>)) high<" + secondCarry + ">))"),
		halves.Replace("(i64.or (i64.shl " + secondCarry + " (i64.const 32)) low{(i64.mul low{A} low{B})})"),
	}, sharedIdioms...),
	f32: floatIdioms,
	f64: floatIdioms,
	v128: {
		"(v128.and X (v128.not Y))",
		"(v128.and (v128.not X) Y)",
		"(v128.not (V.eq X Y))",
		"(v128.bitselect X Y (v128.not A))",
		"(v128.bitselect X Y (V.lt_s A B))",
		"(v128.bitselect A B (v128.not (V.ne X Y)))",
		"(v128.bitselect X Y (v128.xor (V.ge_s A B) (v128.and (V.eq A K) (v128.not (V.gt_s B K)))))",
		"(v128.bitselect X Y (v128.or (f32x4.lt A B) (f64x2.ge A K)))",
		"(v128.bitselect X Y K)",
		"(V.shl X (i32x4.extract_lane 0 K))",
		"(i32x4.splat (i32x4.extract_lane 1 X))",
		"(i32x4.replace_lane 2 X (i32x4.extract_lane 1 Y))",
		"(f32x4.replace_lane 0 X (f32x4.extract_lane 3 Y))",
		"(f64x2.replace_lane 1 X (f64x2.extract_lane 0 Y))",
		"(i64x2.replace_lane 0 X (i64x2.extract_lane 1 Y))",
		"(i64x2.mul (i64x2.extend_low_i32x4_U X) (i64x2.extend_low_i32x4_U Y))",
		"(i32x4.mul (i32x4.extend_low_i16x8_U X) (i32x4.extend_low_i16x8_U Y))",
		"(i32x4.extend_low_i16x8_U (i16x8.extend_low_i8x16_U X))",
		"(i64x2.extend_low_i32x4_U (i32x4.extend_low_i16x8_U X))",
		"(i16x8.extend_low_i8x16_U (i8x16.shuffle 8 9 10 11 12 13 14 15 0 0 0 0 0 0 0 0 X Y))",
		"(i8x16.shuffle L X (v128.const i64x2 0 0))",
		"(i8x16.shuffle L (v128.const i64x2 0 0) X)",
		"(i8x16.shuffle L A A)",
		"(i8x16.shuffle L X Y)",
		"(i8x16.shuffle L X Y)",
		"(i8x16.swizzle X K)",
	},
}

const byteSwap64 = "(i64.or (i64.or" +
	" (i64.or (i64.shl A (i64.const 56)) (i64.shl (i64.and A (i64.const 0xff00)) (i64.const 40)))" +
	" (i64.or (i64.shl (i64.and A (i64.const 0xff0000)) (i64.const 24))" +
	" (i64.shl (i64.and A (i64.const 0xff000000)) (i64.const 8))))" +
	" (i64.or (i64.or (i64.and (i64.shr_u A (i64.const 8)) (i64.const 0xff000000))" +
	" (i64.and (i64.shr_u A (i64.const 24)) (i64.const 0xff0000)))" +
	" (i64.or (i64.and (i64.shr_u A (i64.const 40)) (i64.const 0xff00)) (i64.shr_u A (i64.const 56)))))"

// These are the middle terms of a 128-bit product that is computed from 32-bit halves.
const (
	firstCarry  = "(i64.add (i64.mul high<A> low{B}) high<(i64.mul low{A} low{B})>)"
	secondCarry = "(i64.add (i64.mul low{A} high<B>) low{" + firstCarry + "})"
)

// halves expands high<x> and low{x}, the two halves of an i64.
var halves = strings.NewReplacer(
	"high<", "(i64.shr_u ", ">", " (i64.const 32))",
	"low{", "(i64.and ", "}", " (i64.const 0xffffffff))",
)

// nearMisses are small changes after which an optimizer must no longer recognize an idiom.
var nearMisses = []struct{ old, new string }{
	{"A", "B"},
	{"shr_u", "shr_s"},
	{"const 32", "const 31"},
	{"const 8)", "const 16)"},
	{"0xff", "0x7f"},
	{".or", ".xor"},
	{".add", ".sub"},
}

// perturb returns the pattern of an idiom, now and then with one near miss.
func (g *generator) perturb(idiom string) string {
	change := pick(g, nearMisses)
	from := g.IntN(len(idiom))
	if g.oneIn(2) {
		return idiom
	}
	return idiom[:from] + strings.Replace(idiom[from:], change.old, change.new, 1)
}

var floatIdioms = []string{
	"(select A B (T.F A B))",
	"(select B A (T.F A B))",
	"(select A X (T.F K A))",
	"(T.copysign X K)",
	"(T.neg (T.abs X))",
}

var sharedIdioms = []string{
	"(T.shr_s (T.shl X S) S)",
	"(T.shl (T.shl X S) K)",
	"(T.shr_u (T.shr_u X S) K)",
	"(T.and (T.shr_u X S) K)",
	"(T.or (T.shl A S) (T.shr_u A R))",
	"(T.shl X (T.and Y K))",
	"(T.add (T.add X K) K)",
	"(T.add (T.add X (T.shl Y (T.const 2))) K)",
	"(T.and (T.and X K) K)",
	"(T.and X (T.xor Y (T.const -1)))",
	"(T.and A (T.sub A (T.const 1)))",
	"(T.and A (T.sub (T.const 0) A))",
	"(T.and X (T.shl (T.const 1) Y))",
	"(T.sub K X)",
	"(T.mul X K)",
	"(select A X (T.C A Y))",
	"(select K K (T.C X Y))",
	"(select X Y (T.eqz (T.and A K)))",
}

var (
	comparisons      = []string{"eq", "ne", "lt_s", "lt_u", "gt_s", "gt_u", "le_s", "le_u", "ge_s", "ge_u"}
	floatComparisons = []string{"eq", "ne", "lt", "gt", "le", "ge"}
)

// idiom returns one of the idioms of type t, with its capitals filled in.
func (g *generator) idiom(t valType, depth int) *node {
	other, width := i64, 32
	if t == i64 {
		other, width = i32, 64
	}
	a := g.atom(t)
	b := g.atom(t)
	shift := pick(g, []int{width - 8, width - 16, width / 2, g.IntN(width)})
	pattern := g.perturb(pick(g, idioms[t]))
	n := &node{typ: t}
	for _, c := range pattern {
		var kid *node
		switch c {
		case 'A':
			kid = a.clone()
		case 'B':
			kid = b.clone()
		case 'X', 'Y':
			kid = g.expr(t, depth-1)
		case 'W':
			kid = g.expr(other, depth-1)
		case 'K':
			kid = g.constant(t)
		case 'S':
			kid = intConst(t, shift)
		case 'R':
			kid = intConst(t, width-shift)
		default:
			n.text += g.idiomText(t, c)
			continue
		}
		n.text += hole
		n.kids = append(n.kids, kid)
	}
	return n
}

// idiomText returns the text for a character of a pattern that does not stand for an expression.
func (g *generator) idiomText(t valType, c rune) string {
	switch c {
	case 'T':
		return string(t)
	case 'V':
		return pick(g, []string{"i8x16", "i16x8", "i32x4", "i64x2"})
	case 'C':
		return pick(g, comparisons)
	case 'F':
		return pick(g, floatComparisons)
	case 'U':
		return pick(g, []string{"s", "u"})
	case 'L':
		return g.shuffleLanes()
	}
	return string(c)
}
