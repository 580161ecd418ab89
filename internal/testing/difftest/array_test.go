package difftest

import (
	"errors"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/testing/mode"
)

// arrayLengths makes, fills and copies each length up to 300, at each of four places and
// in both directions, and digests every element afterwards.
const arrayLengths = `(type $a (array (mut ELEMENT)))
	(global $sum (export "sum") (mut i64) (i64.const 0))
	(func $digest (param $x (ref $a)) (local $i i32) (local $e v128)
		(block $done (loop $next
			(br_if $done (i32.eq (local.get $i) (array.len (local.get $x))))
			(local.set $e (WIDEN (GET $a (local.get $x) (local.get $i))))
			(global.set $sum (i64.add (i64.mul (global.get $sum) (i64.const 1000003))
				(i64.add (i64x2.extract_lane 0 (local.get $e)) (i64.rotl (i64x2.extract_lane 1 (local.get $e)) (i64.const 7)))))
			(local.set $i (i32.add (local.get $i) (i32.const 1)))
			(br $next))))
	(func (export "run") (local $n i32) (local $at i32) (local $i i32) (local $x (ref $a)) (local $e v128)
		(loop $next
			(local.set $e (i64x2.mul (i64x2.splat (i64.or (global.get $sum) (i64.const 1))) (v128.const i64x2 3 0x123456789)))
			(local.set $n (i32.shr_u (local.get $i) (i32.const 2)))
			(local.set $at (i32.and (local.get $i) (i32.const 3)))
			(call $digest (array.new $a (NARROW (local.get $e)) (local.get $n)))
			(local.set $x (array.new_default $a (i32.add (local.get $n) (i32.const 8))))
			(array.fill $a (local.get $x) (local.get $at) (NARROW (local.get $e)) (local.get $n))
			(array.copy $a $a (local.get $x) (i32.const 5) (local.get $x) (i32.const 1) (local.get $n))
			(array.copy $a $a (local.get $x) (local.get $at) (local.get $x) (i32.const 4) (local.get $n))
			(call $digest (local.get $x))
			(br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 1200)))))`

// Native code has a way of its own for each range of sizes, and random modules seldom meet their edges.
func TestArraysOfEveryLength(t *testing.T) {
	mode.Need(t, mode.Checked)
	for _, c := range []struct{ element, shape, get string }{
		{"i8", "i32x4", "array.get_u"}, {"i16", "i32x4", "array.get_u"}, {"i32", "i32x4", "array.get"}, {"i64", "i64x2", "array.get"},
		{"f32", "f32x4", "array.get"}, {"f64", "f64x2", "array.get"}, {"v128", "", "array.get"},
	} {
		widen, narrow := c.shape+".splat", c.shape+".extract_lane 0"
		if c.shape == "" {
			widen, narrow = "v128.not", "v128.not"
		}
		source := strings.NewReplacer("ELEMENT", c.element, "GET", c.get, "WIDEN", widen, "NARROW", narrow).Replace(arrayLengths)
		if err := errors.Join(Campaign{Oracle: interpreter}.Compare(source, nativeSubjects(3))); err != nil {
			t.Errorf("%s: %v", c.element, err)
		}
	}
}
