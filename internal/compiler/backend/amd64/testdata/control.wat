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
    (local.get 0)))
;; ---- expected ----
fib:
	cmp edi, 2
	jb L0
	sub rsp, 16
	jmp L1
L0:
	ret
L1:
	lea eax, [rdi - 1]
	mov qword ptr [rsp], rdi
	mov edi, eax
	call fib
	mov qword ptr [rsp + 8], rdi
	mov eax, dword ptr [rsp]
	add eax, -2
	mov edi, eax
	call fib
	add edi, dword ptr [rsp + 8]
	sub rsp, -16
	ret

indirect:
	sub rsp, 8
	mov rax, qword ptr [r15 + 88]
	cmp rdi, qword ptr [rax + 8]
	jae L1
	sbb rcx, rcx
	and rcx, rdi
	mov rax, qword ptr [rax]
	mov eax, dword ptr [rax + 4*rcx]
	test eax, eax
	je L2
	mov rcx, qword ptr [r15 + 48]
	lea rdx, [rcx + rax]
	mov eax, dword ptr [rcx + rax + 24]
	cmp eax, dword ptr [r15 + 96]
	jne L3
	mov rax, rdx
	cmp r15, qword ptr [rax + 8]
	jne L4
	call qword ptr [rax]
L0:
	sub rsp, -8
	ret
L1:
	call tamarack.trap # undefined element
L2:
	call tamarack.trap # uninitialized element
L3:
	call tamarack.trap # indirect call type mismatch
L4:
	mov qword ptr [rsp], r15
	mov r15, qword ptr [rax + 8]
	mov r14, qword ptr [r15]
	call qword ptr [rax]
	mov r15, qword ptr [rsp]
	mov r14, qword ptr [r15]
	jmp L0

switch:
	cmp edi, 5
	mov eax, 5
	cmovb eax, edi
	lea rcx, [rip + table0]
	movsxd rax, dword ptr [rcx + 4*rax]
	add rax, rcx
	jmp rax
L0:
	mov edi, 10
	ret
L1:
	mov edi, 20
	ret
L2:
	mov edi, 30
	ret
table0:	L0, L1, L2, L1, L0, L2

find_zero:
L0:
	add edi, 1
	cmp byte ptr [r14 + rdi], 0
	jne L0
	ret

