;; Adds two arrays of bytes with saturation, and sums the results.
(memory 1)
(func $add (param $to i32) (param $from i32) (param $end i32) (result i32) (local $x i32) (local $sum i32)
  (loop
    (local.set $x (i32.add (i32.load8_u (local.get $to)) (i32.load8_u (local.get $from))))
    (local.set $x (select (local.get $x) (i32.const 255) (i32.lt_u (local.get $x) (i32.const 255))))
    (i32.store8 (local.get $to) (local.get $x))
    (local.set $sum (i32.add (local.get $sum) (local.get $x)))
    (local.set $from (i32.add (local.get $from) (i32.const 1)))
    (br_if 0 (i32.ne (local.tee $to (i32.add (local.get $to) (i32.const 1))) (local.get $end))))
  (local.get $sum))
;; ---- expected ----
add:
	stp xzr, x30, [sp,#-16]!
	sub sp, sp, #0x10
	add w3, w0, #0x1
	sub w3, w2, w3
	add x3, x3, #0x1
	cmp x3, #0x8
	b.cc L5
	add x4, x0, x3
	ldr x5, [x27,#80]
	ldr x5, [x5]
	sub x4, x5, x4
	add x6, x0, x3
	sub x6, x5, x6
	orr x4, x4, x6
	add x6, x1, x3
	sub x5, x5, x6
	orr x4, x4, x5
	sub x5, x1, x0
	mov x6, #0xffffffffffffffe0
	sub x6, x6, x5
	and x5, x6, x5
	orr x4, x4, x5
	tbnz x4, #63, L5
	cmp x3, #0x20
	b.cs L0
	mov x5, x3
	mov w4, #0x0
	b L2
L0:
	sub x4, x3, x3
	add w5, w0, w4
	add w6, w1, w4
	add w4, w0, w4
	str x3, [sp]
	movi v0.2d, #0x0
L1:
	ldr d1, [x26,x5]
	uxtl v1.8h, v1.8b
	ldr d2, [x26,x6]
	uxtl v2.8h, v2.8b
	add v1.8h, v1.8h, v2.8h
	movi v2.2d, #0xff00ff00ff00ff
	umin v1.8h, v1.8h, v2.8h
	saddlp v3.4s, v1.8h
	uzp1 v1.16b, v1.16b, v1.16b
	add x15, x26, x5
	ldr d4, [x15,#8]
	uxtl v4.8h, v4.8b
	add x16, x26, x6
	ldr d5, [x16,#8]
	uxtl v5.8h, v5.8b
	add v4.8h, v4.8h, v5.8h
	umin v4.8h, v4.8h, v2.8h
	sadalp v3.4s, v4.8h
	uzp1 v4.16b, v4.16b, v4.16b
	ldr d5, [x15,#16]
	uxtl v5.8h, v5.8b
	ldr d6, [x16,#16]
	uxtl v6.8h, v6.8b
	add v5.8h, v5.8h, v6.8h
	umin v5.8h, v5.8h, v2.8h
	sadalp v3.4s, v5.8h
	uzp1 v5.16b, v5.16b, v5.16b
	ldr d6, [x15,#24]
	uxtl v6.8h, v6.8b
	ldr d7, [x16,#24]
	uxtl v7.8h, v7.8b
	add v6.8h, v6.8h, v7.8h
	umin v2.8h, v6.8h, v2.8h
	sadalp v3.4s, v2.8h
	uzp1 v2.16b, v2.16b, v2.16b
	add x15, x26, x4
	ldr xzr, [x15]
	str d1, [x15]
	ldr xzr, [x15,#8]
	str d4, [x15,#8]
	ldr xzr, [x15,#16]
	str d5, [x15,#16]
	ldr xzr, [x15,#24]
	str d2, [x15,#24]
	add v0.4s, v0.4s, v3.4s
	sub x3, x3, #0x20
	add w5, w5, #0x20
	add w6, w6, #0x20
	add w4, w4, #0x20
	cmp x3, #0x20
	b.cs L1
	ext v1.16b, v0.16b, v0.16b, #8
	add v0.4s, v0.4s, v1.4s
	ext v1.16b, v0.16b, v0.16b, #4
	add v0.4s, v0.4s, v1.4s
	mov w4, v0.s[0]
	ldr x5, [sp]
L2:
	cmp x3, #0x8
	b.cc L4
	sub x6, x5, x3
	add w7, w0, w6
	add w8, w1, w6
	add w6, w0, w6
	movi v0.2d, #0x0
L3:
	ldr d1, [x26,x7]
	uxtl v1.8h, v1.8b
	ldr d2, [x26,x8]
	uxtl v2.8h, v2.8b
	add v1.8h, v1.8h, v2.8h
	movi v2.2d, #0xff00ff00ff00ff
	umin v1.8h, v1.8h, v2.8h
	uzp1 v2.16b, v1.16b, v1.16b
	ldr xzr, [x26,x6]
	str d2, [x26,x6]
	sadalp v0.4s, v1.8h
	sub x3, x3, #0x8
	add w7, w7, #0x8
	add w8, w8, #0x8
	add w6, w6, #0x8
	cmp x3, #0x8
	b.cs L3
	ext v1.16b, v0.16b, v0.16b, #8
	add v0.4s, v0.4s, v1.4s
	ext v1.16b, v0.16b, v0.16b, #4
	add v0.4s, v0.4s, v1.4s
	mov w6, v0.s[0]
	add w4, w4, w6
L4:
	sub x3, x5, x3
	sub x5, x3, #0x1
	add w5, w0, w5
	add w5, w5, #0x1
	cmp w5, w2
	b.eq L7
	add w0, w0, w3
	add w1, w1, w3
	b L6
L5:
	mov w4, #0x0
L6:
	ldrb w3, [x26,x0]
	ldrb w5, [x26,x1]
	add w3, w3, w5
	cmp w3, #0xff
	mov w5, #0xff
	csel w3, w3, w5, cc
	strb w3, [x26,x0]
	add w4, w4, w3
	add w1, w1, #0x1
	add w0, w0, #0x1
	cmp w0, w2
	b.ne L6
L7:
	mov x0, x4
	add sp, sp, #0x10
	ldp xzr, x30, [sp],#16
	ret

