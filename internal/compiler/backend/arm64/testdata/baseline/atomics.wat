(module
  (memory 1 1 shared)
  (func $add (param i32 i32) (result i32)
    (i32.atomic.rmw8.add_u offset=3 (local.get 0) (local.get 1)))
  (func $compare_exchange (param i32 i32 i32) (result i32)
    (i32.atomic.rmw8.cmpxchg_u (local.get 0) (local.get 1) (local.get 2))))
;; ---- expected ----
add:
	add x15, x26, x0
	add x15, x15, #0x3
L0:
	ldaxrb w2, [x15]
	add x3, x2, x1
	stlxrb w17, w3, [x15]
	cbnz w17, L0
	mov x0, x2
	ret

compare_exchange:
	add x15, x26, x0
L0:
	ldaxrb w3, [x15]
	cmp x3, w1, uxtb
	b.ne L1
	stlxrb w17, w2, [x15]
	cbnz w17, L0
L1:
	mov x0, x3
	ret

