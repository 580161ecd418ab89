package tamarack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

// expectBits checks that a vector expression gives the bits of a constant, both
// when the compiler sees its operands and when it does not.
func (r rig) expectBits(expression, want string, operands ...string) {
	r.Helper()
	var globals string
	var hidden, visible []string
	for i, operand := range operands {
		name := fmt.Sprint("$", i)
		globals += fmt.Sprintf("(global %s (mut v128) (v128.const %s))", name, operand)
		hidden, visible = append(hidden, name, "(global.get "+name+")"), append(visible, name, "(v128.const "+operand+")")
	}
	in := r.instantiate(fmt.Sprintf(`(module %s (func (export "hidden") (result v128) %s)
		(func (export "visible") (result v128) %s) (func (export "want") (result v128) (v128.const %s)))`,
		globals, strings.NewReplacer(hidden...).Replace(expression), strings.NewReplacer(visible...).Replace(expression), want), nil)
	for _, form := range []string{"hidden", "visible"} {
		if got, want := r.call(in, form), r.call(in, "want"); got != want {
			r.Errorf("%s of %s %q gives %x, want %x", expression, form, operands, got, want)
		}
	}
}

func TestDeterministicNaNs(t *testing.T) {
	eachBackend(t, tamarack.Config{Deterministic: true, CheckCompiler: true}, func(r rig) {
		for _, typ := range []struct {
			scalar, vector string
			lanes          int
		}{{"f32", "f32x4", 4}, {"f64", "f64x2", 2}} {
			all := func(value string) string { return typ.vector + strings.Repeat(" "+value, typ.lanes) }
			both := func(expression, want, x string) {
				r.expectBits(strings.ReplaceAll(expression, "T", typ.vector), all(want), all(x))
				scalar := strings.NewReplacer("T", typ.scalar, "$0", "("+typ.vector+".extract_lane 0 $0)").Replace(expression)
				r.expectBits("("+typ.vector+".splat "+scalar+")", all(want), all(x))
			}
			const odd = "-nan:0x123"
			for _, op := range strings.Fields("add sub mul div min max") {
				both("(T."+op+" $0 $0)", "nan", odd)
			}
			for _, op := range strings.Fields("sqrt ceil floor trunc nearest") {
				both("(T."+op+" $0)", "nan", odd)
			}
			both("(T.div $0 $0)", "nan", "0")
			both("(T.sqrt $0)", "nan", "-1")
			both("(T.add (T.mul $0 $0) $0)", "nan", odd)
			both("(T.add (T.mul $0 $0) $0)", "12", "3")
			both("(T.neg (T.div $0 $0))", "-nan", "0")
			both("(T.abs $0)", "nan:0x123", odd)
		}
		const doubles, singles = "f64x2 -nan:0x4000000000000 1", "f32x4 -nan:0x123 1 0 0"
		r.expectBits("(f32x4.demote_f64x2_zero $0)", "f32x4 nan 1 0 0", doubles)
		r.expectBits("(f64x2.promote_low_f32x4 $0)", "f64x2 nan 1", singles)
		r.expectBits("(f32x4.splat (f32.demote_f64 (f64x2.extract_lane 0 $0)))", "f32x4 nan nan nan nan", doubles)
		r.expectBits("(f64x2.splat (f64.promote_f32 (f32x4.extract_lane 0 $0)))", "f64x2 nan nan", singles)
		// Lanes of another width see the bits of the canonical NaN.
		r.expectBits("(f64x2.add (f32x4.add $0 $0) $1)", "f32x4 nan 2 0 0", singles, "f64x2 0 0")
	})
}

func TestDeterministicRelaxedInstructions(t *testing.T) {
	const (
		wild  = "i8x16 -128 -128 -128 -128 -128 -128 1 2 16 17 127 -1 0 0 0 3"
		other = "i8x16 -128 -128 -127 -127 127 127 3 -4 0 0 0 0 0 0 0 0"
		zeros = "f32x4 0 -0 nan 1"
	)
	eachBackend(t, tamarack.Config{Deterministic: true, CheckCompiler: true}, func(r rig) {
		for _, c := range [][]string{
			{"i8x16.relaxed_swizzle", "i8x16 0 0 0 0 0 0 -128 -127 0 0 0 0 -128 -128 -128 -127", other, wild},
			{"i32x4.relaxed_trunc_f32x4_s", "i32x4 0 0x7fffffff 0x80000000 -1", "f32x4 nan 1e10 -inf -1.5"},
			{"i32x4.relaxed_trunc_f32x4_u", "i32x4 0 -1 0 0", "f32x4 nan 1e10 -inf -1.5"},
			{"i32x4.relaxed_trunc_f64x2_s_zero", "i32x4 0 0x7fffffff 0 0", "f64x2 nan 1e10"},
			{"i32x4.relaxed_trunc_f64x2_u_zero", "i32x4 0 0 0 0", "f64x2 nan -5"},
			// Fused, the first lanes would be 0x1p-24 and its negation.
			{"f32x4.relaxed_madd", "f32x4 0 7 nan 0", "f32x4 0x1.001p0 2 inf 0", "f32x4 0x1.001p0 3 0 0", "f32x4 -0x1.002p0 1 0 -0"},
			{"f32x4.relaxed_nmadd", "f32x4 0 -5 nan -0", "f32x4 0x1.001p0 2 inf 0", "f32x4 0x1.001p0 3 0 0", "f32x4 0x1.002p0 1 0 -0"},
			{"f64x2.relaxed_madd", "f64x2 0 7", "f64x2 0x1.00000004p0 2", "f64x2 0x1.00000004p0 3", "f64x2 -0x1.00000008p0 1"},
			{"f32x4.relaxed_min", "f32x4 -0 -0 nan nan", zeros, "f32x4 -0 0 1 -nan:0x1"},
			{"f32x4.relaxed_max", "f32x4 0 0 nan nan", zeros, "f32x4 -0 0 1 -nan:0x1"},
			{"i32x4.relaxed_laneselect", "i32x4 0x80000000 1 0 -1", "i32x4 -1 -1 -1 -1", "i32x4 0 0 0 0", "i32x4 0x80000000 1 0 -1"},
			{"i16x8.relaxed_q15mulr_s", "i16x8 32767 0 0 0 0 0 0 0", "i16x8 -32768 0 0 0 0 0 0 0", "i16x8 -32768 0 0 0 0 0 0 0"},
			{"i16x8.relaxed_dot_i8x16_i7x16_s", "i16x8 32767 32512 -32512 -5 0 0 0 0", wild, other},
			{"i32x4.relaxed_dot_i8x16_i7x16_add_s", "i32x4 65280 -32515 3 4", wild, other, "i32x4 1 2 3 4"},
		} {
			r.expectBits("("+c[0]+" $0 $1 $2"[:3*len(c[2:])]+")", c[1], c[2:]...)
		}
	})
}
