;; checked
(memory 1)
;; One check covers both loads and the store after them; a store ends its reach.
(func $merged (param $p i32) (result i32)
  (i32.store (local.get $p) (i32.add (i32.load offset=4 (local.get $p)) (i32.load offset=24 (local.get $p))))
  (i32.load offset=28 (local.get $p)))
;; A check holds where it dominates, even after a call, and for a sum below its end.
(func $dominated (param $p i32) (result i32)
  (if (i32.load offset=32 (local.get $p))
    (then (drop (call $dominated (i32.const 0))) (i32.store (i32.add (local.get $p) (i32.const 8)) (i32.const 1))))
  (i32.const 0))
;; These end below the minimum.
(func $bounded (param $i i32) (result i32)
  (i32.add (i32.load (i32.const 65532)) (i32.load8_u offset=1024 (i32.and (local.get $i) (i32.const 255)))))
;; An offset beyond the guard is masked with the address.
(func $far (param $p i32) (result i32) (i32.load offset=0x20000 (local.get $p)))
;; The loop polls, and the length and the mask stay in registers.
(func $clear (param $p i32)
  (loop (i32.store (local.get $p) (i32.const 0)) (br_if 0 (local.tee $p (i32.sub (local.get $p) (i32.const 12))))))
;; A cycle of tail calls polls too.
(func $tail (return_call $tail))
;; ---- expected ----
merged:
	add x1, x0, #0x1c
	ldr x2, [x27,#96]
	ldr x2, [x2]
	cmp x1, x2
	b.hi L0
	ldr x1, [x27,#80]
	and x1, x0, x1
	add x15, x26, x1
	ldr w3, [x15,#4]
	ldr w4, [x15,#24]
	add w3, w3, w4
	str w3, [x15]
	add x0, x0, #0x20
	cmp x0, x2
	b.hi L1
	ldr w0, [x15,#28]
	ret
L0:
	stp xzr, x30, [sp,#-16]! # out of bounds memory access
	bl tamarack.trap
L1:
	stp xzr, x30, [sp,#-16]! # out of bounds memory access
	bl tamarack.trap

dominated:
	mov x17, sp
	tst x17, #0x7c0000
	b.eq L2
	stp xzr, x30, [sp,#-16]!
	sub sp, sp, #0x10
	mov x1, sp
	orr x1, x1, #0x7ffff8
	ldr x1, [x1]
	ldr x1, [x1]
	tbnz x1, #63, L3
L0:
	add x1, x0, #0x24
	ldr x2, [x27,#96]
	ldr x2, [x2]
	cmp x1, x2
	b.hi L5
	ldr x1, [x27,#80]
	and x1, x0, x1
	add x15, x26, x1
	ldr w1, [x15,#32]
	cbz w1, L1
	str x0, [sp]
	mov w0, #0x0
	bl dominated
	ldr x0, [x27,#80]
	ldr x1, [sp]
	and x0, x1, x0
	mov w1, #0x1
	add x15, x26, x0
	str w1, [x15,#8]
L1:
	mov w0, #0x0
	add sp, sp, #0x10
	ldp xzr, x30, [sp],#16
	ret
L2:
	stp xzr, x30, [sp,#-16]! # call stack exhausted
	bl tamarack.trap
L3:
	adr x17, L4
	stp x30, x17, [sp,#-16]!
	ldr x17, [x27,#72]
	br x17
L4:
	b L0
L5:
	bl tamarack.trap # out of bounds memory access

bounded:
	add x15, x26, #0xf, lsl #12
	ldr w1, [x15,#4092]
	and w0, w0, #0xff
	add x16, x26, x0
	ldrb w0, [x16,#1024]
	add w0, w1, w0
	ret

far:
	add x1, x0, #0x20, lsl #12
	add x1, x1, #0x4
	ldr x2, [x27,#96]
	ldr x2, [x2]
	cmp x1, x2
	b.hi L0
	add x0, x0, #0x20, lsl #12
	ldr x1, [x27,#80]
	and x0, x0, x1
	ldr w0, [x26,x0]
	ret
L0:
	stp xzr, x30, [sp,#-16]! # out of bounds memory access
	bl tamarack.trap

clear:
	ldr x1, [x27,#96]
	ldr x1, [x1]
	sub x1, x1, #0x4
	ldr x2, [x27,#80]
L0:
	mov x3, sp
	orr x3, x3, #0x7ffff8
	ldr x3, [x3]
	ldr x3, [x3]
	tbnz x3, #63, L2
L1:
	cmp x0, x1
	b.gt L4
	and x3, x0, x2
	str wzr, [x26,x3]
	sub w0, w0, #0xc
	cbnz w0, L0
	ret
L2:
	adr x17, L3
	stp x30, x17, [sp,#-16]!
	ldr x17, [x27,#72]
	br x17
L3:
	b L1
L4:
	stp xzr, x30, [sp,#-16]! # out of bounds memory access
	bl tamarack.trap

tail:
	mov x0, sp
	orr x0, x0, #0x7ffff8
	ldr x0, [x0]
	ldr x0, [x0]
	tbnz x0, #63, L1
L0:
	b tail
L1:
	adr x17, L2
	stp x30, x17, [sp,#-16]!
	ldr x17, [x27,#72]
	br x17
L2:
	b L0

