(module
  (memory 1)
  (func $scaled_sum (param i32 i32) (result i32)
    (i32.add (i32.add (local.get 0) (i32.shl (local.get 1) (i32.const 2))) (i32.const 8)))
  (func $update_in_place (param i32)
    (i32.store (local.get 0) (i32.add (i32.load (local.get 0)) (i32.const 1))))
  (func $divide (param i32 i32) (result i32)
    (i32.div_s (local.get 0) (local.get 1)))
  (func $least (param i64 i64) (result i64)
    (select (local.get 0) (local.get 1) (i64.lt_u (local.get 0) (local.get 1)))))
;; ---- expected ----
scaled_sum:
	lea edi, [rdi + 4*rsi + 8]
	ret

update_in_place:
	add dword ptr [r14 + rdi], 1
	ret

divide:
	mov eax, edi
	test esi, esi
	je L1
	cmp esi, -1
	je L2
	cdq
	idiv esi
L0:
	mov edi, eax
	ret
L1:
	call tamarack.trap # integer divide by zero
L2:
	neg eax
	jo L3
	jmp L0
L3:
	call tamarack.trap # integer overflow

least:
	cmp rdi, rsi
	cmovae rdi, rsi
	ret

