(module
  (memory 1)
  (func $lanes_in_memory (param i32)
    (v128.store16_lane 3 (local.get 0)
      (v128.load8_lane offset=8 5 (local.get 0) (v128.load32_splat offset=4 (local.get 0)))))
  (func $widen_twice (param i32) (result v128)
    (i32x4.extend_low_i16x8_u (i16x8.extend_low_i8x16_u (v128.load32_zero (local.get 0)))))
  (func $multiply_words (param i32 v128) (result v128)
    (i32x4.mul (i32x4.extend_low_i16x8_s (local.get 1)) (v128.load16x4_s (local.get 0))))
  (func $blend (param v128 v128 v128) (result v128)
    (v128.bitselect (local.get 1) (local.get 2) (i32x4.ne (local.get 0) (local.get 1))))
  (func $all_equal (param v128 v128)
    (if (i8x16.all_true (i8x16.eq (local.get 0) (local.get 1))) (then (unreachable))))
  (func $shuffles (param v128 v128) (result v128)
    (i8x16.shuffle 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18
      (i8x16.shuffle 0 1 16 17 2 3 18 19 4 5 20 21 6 7 22 23
        (i8x16.shuffle 4 5 6 7 0 1 2 3 28 29 30 31 16 17 18 19 (local.get 0) (local.get 1))
        (local.get 1))
      (v128.const i64x2 0 0))))
;; ---- expected ----
lanes_in_memory:
	vpbroadcastd xmm0, dword ptr [r14 + rdi + 4]
	vpinsrb xmm0, xmm0, byte ptr [r14 + rdi + 8], 5
	vpextrw word ptr [r14 + rdi], xmm0, 3
	ret

widen_twice:
	vpmovzxbd xmm0, dword ptr [r14 + rdi]
	ret

multiply_words:
	vpmovsxwd xmm0, xmm0
	vpmovzxwd xmm1, qword ptr [r14 + rdi]
	vpmaddwd xmm0, xmm0, xmm1
	ret

blend:
	vpcmpeqd xmm0, xmm0, xmm1
	vblendvps xmm0, xmm1, xmm2, xmm0
	ret

all_equal:
	vpcmpeqb xmm0, xmm0, xmm1
	vptest xmm0, xmmword ptr [rip + const0]
	jb L0
	ret
L0:
	call tamarack.trap
const0:	i64x2 0xffffffffffffffff 0xffffffffffffffff

shuffles:
	vshufps xmm0, xmm0, xmm1, 49
	vpunpcklwd xmm0, xmm0, xmm1
	vpsrldq xmm0, xmm0, 3
	ret

