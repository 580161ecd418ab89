(module
  (func $far (param i32 f64) (result f64)
    (if (i32.and (local.get 0) (i32.const 4)) (then unreachable))
    (f64.add (local.get 1) (f64.const 0.1))))
;; ---- expected ----
far:
	tbz w0, #2, L0
	b L1
L0:
	adr x16, L0
	mov w17, #0x28
	movk w17, #0x0, lsl #16
	ldr d1, [x16,w17,sxtw]
	fadd d0, d0, d1
	ret
L1:
	stp xzr, x30, [sp,#-16]!
	bl tamarack.trap
const0:	f64 0x3fb999999999999a

