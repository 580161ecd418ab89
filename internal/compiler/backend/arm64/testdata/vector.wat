(module
  (memory 1)
  (func $choose (param f64 f64) (result f64)
    (select (f64.mul (local.get 0) (f64.const 2.5)) (f64.copysign (local.get 1) (local.get 0)) (f64.lt (local.get 0) (f64.const 0))))
  (func $truncate (param f32) (result i32)
    (i32.trunc_f32_u (local.get 0)))
  (func $accumulate (param v128 v128 i32) (result v128)
    (i32x4.add (local.get 0) (i32x4.mul (local.get 1) (v128.load32_splat (local.get 2)))))
  (func $lanes (param v128 i32)
    (v128.store16_lane 5 (local.get 1) (v128.load8_lane 11 (local.get 1) (local.get 0))))
  (func $interleave (param v128 v128) (result v128)
    (i8x16.shuffle 24 25 8 9 26 27 10 11 28 29 12 13 30 31 14 15 (local.get 0) (local.get 1)))
  (func $any_shuffle (param v128 v128) (result v128)
    (i8x16.shuffle 3 1 4 1 5 9 26 5 3 5 8 9 7 9 31 2 (local.get 0) (local.get 1)))
  (func $find (param v128 v128) (result i32)
    (if (i32.eqz (v128.any_true (local.get 0))) (then unreachable))
    (i8x16.bitmask (i8x16.eq (local.get 0) (local.get 1)))))
;; ---- expected ----
choose:
	fmov d2, #2.500000000000000000e+00
	fmul d2, d0, d2
	mov x17, #0x8000000000000000
	fmov d3, x17
	bit v1.16b, v0.16b, v3.16b
	fcmp d0, #0
	fcsel d0, d2, d1, mi
	ret

truncate:
	fmov s1, #-1.000000000000000000e+00
	fcmp s0, s1
	b.vs L0
	b.ls L1
	mov w17, #0x4f800000
	fmov s1, w17
	fcmp s0, s1
	b.ge L2
	fcvtzu w0, s0
	ret
L0:
	stp xzr, x30, [sp,#-16]! # invalid conversion to integer
	bl tamarack.trap
L1:
	stp xzr, x30, [sp,#-16]! # integer overflow
	bl tamarack.trap
L2:
	stp xzr, x30, [sp,#-16]! # integer overflow
	bl tamarack.trap

accumulate:
	add x15, x26, x0
	ld1r {v2.4s}, [x15]
	mla v0.4s, v1.4s, v2.4s
	ret

lanes:
	add x15, x26, x0
	ld1 {v0.b}[11], [x15]
	ldrh wzr, [x15]
	st1 {v0.h}[5], [x15]
	ret

interleave:
	zip2 v0.8h, v1.8h, v0.8h
	ret

any_shuffle:
	ldr q2, const0
	tbl v0.16b, {v0.16b}, v2.16b
	ldr q2, const1
	tbx v0.16b, {v1.16b}, v2.16b
	ret
const0:	i64x2 0x051a090501040103 0x021f090709080503
const1:	i64x2 0x150a191511141113 0x120f191719181513

find:
	umaxp v2.4s, v0.4s, v0.4s
	fmov x0, d2
	cbz x0, L0
	cmeq v0.16b, v0.16b, v1.16b
	ldr q1, const0
	and v0.16b, v0.16b, v1.16b
	ext v1.16b, v0.16b, v0.16b, #8
	zip1 v0.16b, v0.16b, v1.16b
	addv h0, v0.8h
	fmov w0, s0
	ret
L0:
	stp xzr, x30, [sp,#-16]!
	bl tamarack.trap
const0:	i64x2 0x8040201008040201 0x8040201008040201

