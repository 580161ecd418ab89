(module
  (memory 1 1 shared)
  (func $indexed (param i32) (result i64)
    (i64.load16_s (local.get 0)))
  (func $wrapped (param i64) (result i32)
    (i32.load (i32.wrap_i64 (local.get 0))))
  ;; Neither may become part of the address, since it may wrap.
  (func $shift_and_add (param i32) (result i32)
    (i32.add (i32.load (i32.shl (local.get 0) (i32.const 2))) (i32.load (i32.add (local.get 0) (i32.const 4)))))
  (func $cannot_wrap (param i32) (result i32)
    (i32.load (i32.shl (i32.and (local.get 0) (i32.const 255)) (i32.const 2))))
  (func $far (param i32) (result i32)
    (i32.add (i32.load offset=0x12344 (local.get 0)) (i32.load8_u (i32.const 0x5001))))
  ;; The stores are paired only where an access has shown that both are in bounds.
  (func $swap (param i32) (local i64 i64)
    (local.set 1 (i64.load (local.get 0)))
    (local.set 2 (i64.load offset=8 (local.get 0)))
    (i64.store (local.get 0) (local.get 2))
    (i64.store offset=8 (local.get 0) (local.get 1))
    (i64.store offset=16 (local.get 0) (i64.const 0))
    (i64.store offset=24 (local.get 0) (i64.const 0)))
  ;; A store that may cross the end of memory reads its bytes first.
  (func $aligned_or_not (param i32 v128)
    (v128.store (local.get 0) (local.get 1))
    (i32.store offset=64 (i32.shl (local.get 0) (i32.const 2)) (local.get 0))
    (i32.store (i32.const 1024) (local.get 0)))
  (func $atomics (param i32) (result i32)
    (i32.atomic.store8 (local.get 0) (i32.const 0))
    (atomic.fence)
    (i32.atomic.rmw8.cmpxchg_u (local.get 0) (i32.atomic.load8_u (local.get 0))
      (i32.atomic.rmw8.and_u (local.get 0) (local.get 0)))))
;; ---- expected ----
indexed:
	ldrsh x0, [x26,x0]
	ret

wrapped:
	ldr w0, [x26,w0,uxtw]
	ret

shift_and_add:
	lsl w1, w0, #2
	ldr w1, [x26,x1]
	add w0, w0, #0x4
	ldr w0, [x26,x0]
	add w0, w1, w0
	ret

cannot_wrap:
	and w0, w0, #0xff
	ldr w0, [x26,x0,lsl #2]
	ret

far:
	add x15, x26, x0
	add x15, x15, #0x12, lsl #12
	ldr w0, [x15,#836]
	add x16, x26, #0x5, lsl #12
	ldrb w1, [x16,#1]
	add w0, w0, w1
	ret

swap:
	add x15, x26, x0
	ldp x1, x2, [x15]
	stp x2, x1, [x15]
	ldr xzr, [x15,#16]
	str xzr, [x15,#16]
	ldr xzr, [x15,#24]
	str xzr, [x15,#24]
	ret

aligned_or_not:
	ldr q31, [x26,x0]
	str q0, [x26,x0]
	lsl w1, w0, #2
	add x15, x26, x1
	str w0, [x15,#64]
	str w0, [x26,#1024]
	ret

atomics:
	add x15, x26, x0
	stlrb wzr, [x15]
	dmb ish
	ldarb w1, [x15]
	mvn x2, x0
	ldclralb w2, w2, [x15]
	casalb w1, w2, [x15]
	mov x0, x1
	ret

