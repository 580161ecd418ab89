(module
  (memory 1)
  (table (export "table") 4 funcref)
  (func $fib (param i32) (result i32)
    (if (i32.lt_u (local.get 0) (i32.const 2)) (then (return (local.get 0))))
    (i32.add
      (call $fib (i32.sub (local.get 0) (i32.const 1)))
      (call $fib (i32.sub (local.get 0) (i32.const 2)))))
  (func $indirect (param i32)
    (call_indirect (local.get 0)))
  (func $switch (param i32) (result i32)
    (block (block (block (br_table 0 1 2 1 0 2 (local.get 0)))
      (return (i32.const 10)))
      (return (i32.const 20)))
    (i32.const 30))
  (func $find_zero (param i32) (result i32)
    (loop
      (br_if 0 (i32.load8_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))))))
    (local.get 0))
  (func $test_bits (param i64) (result i32)
    (if (i64.lt_s (local.get 0) (i64.const 0)) (then unreachable))
    (if (i64.eqz (i64.and (local.get 0) (i64.const 0x100))) (then unreachable))
    (i32.const 1)))
;; ---- expected ----
fib:
	cmp w0, #0x2
	b.cc L0
	stp xzr, x30, [sp,#-16]!
	sub sp, sp, #0x10
	b L1
L0:
	ret
L1:
	sub w1, w0, #0x1
	str x0, [sp]
	mov x0, x1
	bl fib
	str x0, [sp,#8]
	ldr x1, [sp]
	sub w1, w1, #0x2
	mov x0, x1
	bl fib
	ldr x1, [sp,#8]
	add w0, w1, w0
	add sp, sp, #0x10
	ldp xzr, x30, [sp],#16
	ret

indirect:
	stp xzr, x30, [sp,#-16]!
	sub sp, sp, #0x10
	ldr x1, [x27,#88]
	ldr x2, [x1,#8]
	cmp x0, x2
	b.cs L1
	csel x0, x0, xzr, cc
	ldr x1, [x1]
	ldr w0, [x1,x0,lsl #2]
	cbz w0, L2
	ldr x1, [x27,#48]
	add x9, x1, x0
	ldr w0, [x9,#24]
	ldr w1, [x27,#96]
	cmp w0, w1
	b.ne L3
	ldp x16, x17, [x9]
	cmp x17, x27
	b.ne L4
	blr x16
L0:
	add sp, sp, #0x10
	ldp xzr, x30, [sp],#16
	ret
L1:
	bl tamarack.trap # undefined element
L2:
	bl tamarack.trap # uninitialized element
L3:
	bl tamarack.trap # indirect call type mismatch
L4:
	str x27, [sp]
	ldp x27, x26, [x9,#8]
	blr x16
	ldr x27, [sp]
	ldr x26, [x27]
	b L0

switch:
	cmp w0, #0x5
	mov w1, #0x5
	csel w0, w0, w1, cc
	adr x16, table0
	ldrsw x17, [x16,w0,uxtw #2]
	add x16, x16, x17
	br x16
L0:
	mov w0, #0xa
	ret
L1:
	mov w0, #0x14
	ret
L2:
	mov w0, #0x1e
	ret
table0:	L0, L1, L2, L1, L0, L2

find_zero:
L0:
	add w0, w0, #0x1
	ldrb w1, [x26,x0]
	cbnz w1, L0
	ret

test_bits:
	tbnz x0, #63, L0
	tbz w0, #8, L1
	mov w0, #0x1
	ret
L0:
	stp xzr, x30, [sp,#-16]!
	bl tamarack.trap
L1:
	stp xzr, x30, [sp,#-16]!
	bl tamarack.trap

