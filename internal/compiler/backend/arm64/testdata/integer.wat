(module
  (func $shifted (param i32 i32) (result i32)
    (i32.xor (i32.add (local.get 0) (i32.shl (local.get 1) (i32.const 7))) (i32.rotl (local.get 1) (i32.const 3))))
  (func $extended (param i64 i32) (result i64)
    (i64.sub (local.get 0) (i64.shl (i64.extend_i32_s (local.get 1)) (i64.const 2))))
  (func $immediates (param i32) (result i32)
    (i32.and (i32.add (i32.sub (local.get 0) (i32.const 5)) (i32.const 0x123456)) (i32.const 0x0f0f0f0f)))
  (func $and_not (param i64 i64) (result i64)
    (i64.and (i64.xor (local.get 0) (i64.const -1)) (local.get 1)))
  (func $multiply_add (param i32 i32 i32) (result i32)
    (i32.add (i32.mul (local.get 0) (local.get 1)) (local.get 2)))
  (func $multiply_long (param i32 i32 i64) (result i64)
    (i64.sub (local.get 2) (i64.mul (i64.extend_i32_s (local.get 0)) (i64.extend_i32_s (local.get 1)))))
  (func $extract (param i64) (result i32)
    (i32.and (i32.wrap_i64 (i64.shr_u (local.get 0) (i64.const 40))) (i32.const 0x3ff)))
  (func $extract_signed (param i32) (result i32)
    (i32.shr_s (i32.shl (local.get 0) (i32.const 4)) (i32.const 20)))
  (func $insert (param i32 i32) (result i32)
    (i32.or (i32.and (local.get 0) (i32.const 0xffff00ff)) (i32.shl (i32.and (local.get 1) (i32.const 0xff)) (i32.const 8))))
  (func $funnel (param i64 i64) (result i64)
    (i64.or (i64.shl (local.get 0) (i64.const 13)) (i64.shr_u (local.get 1) (i64.const 51))))
  (func $select (param i32 i32) (result i32)
    (select (i32.sub (i32.const 0) (local.get 1)) (local.get 1) (i32.lt_s (local.get 0) (i32.const 0))))
  (func $between (param i32 i32 i32) (result i32)
    (i32.and (i32.gt_s (local.get 0) (local.get 1)) (i32.ne (local.get 2) (i32.const 9))))
  (func $divide (param i32 i32) (result i32)
    (i32.div_s (local.get 0) (local.get 1))))
;; ---- expected ----
shifted:
	add w0, w0, w1, lsl #7
	eor w0, w0, w1, ror #29
	ret

extended:
	sub x0, x0, w1, sxtw #2
	ret

immediates:
	add w0, w0, #0x123, lsl #12
	add w0, w0, #0x451
	and w0, w0, #0xf0f0f0f
	ret

and_not:
	bic x0, x1, x0
	ret

multiply_add:
	madd w0, w0, w1, w2
	ret

multiply_long:
	smsubl x0, w0, w1, x2
	ret

extract:
	ubfx x0, x0, #40, #10
	ret

extract_signed:
	sbfx w0, w0, #16, #12
	ret

insert:
	bfi w0, w1, #8, #8
	ret

funnel:
	extr x0, x0, x1, #51
	ret

select:
	cmp w0, #0x0
	cneg w0, w1, lt
	ret

between:
	cmp w0, w1
	ccmp w2, #0x9, #0x4, gt
	cset w0, ne
	ret

divide:
	cbz w1, L0
	cmn w1, #0x1
	ccmp w0, #0x1, #0x0, eq
	b.vs L1
	sdiv w0, w0, w1
	ret
L0:
	stp xzr, x30, [sp,#-16]! # integer divide by zero
	bl tamarack.trap
L1:
	stp xzr, x30, [sp,#-16]! # integer overflow
	bl tamarack.trap

