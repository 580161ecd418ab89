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
	lea rax, [rdi + 28]
	mov rcx, qword ptr [r15 + 96]
	mov rcx, qword ptr [rcx]
	cmp rax, rcx
	ja L0
	mov eax, edi
	and rax, qword ptr [r15 + 80]
	mov edx, dword ptr [r14 + rax + 4]
	add edx, dword ptr [r14 + rax + 24]
	mov dword ptr [r14 + rax], edx
	add rdi, 32
	cmp rdi, rcx
	ja L1
	mov edi, dword ptr [r14 + rax + 28]
	ret
L0:
	call tamarack.trap # out of bounds memory access
L1:
	call tamarack.trap # out of bounds memory access

dominated:
	test esp, 8126464
	je L2
	sub rsp, 8
	mov rax, rsp
	or rax, 8388600
	mov rax, qword ptr [rax]
	cmp qword ptr [rax], 0
	jl L3
L0:
	lea rax, [rdi + 36]
	mov rcx, qword ptr [r15 + 96]
	cmp rax, qword ptr [rcx]
	ja L4
	mov eax, edi
	and rax, qword ptr [r15 + 80]
	cmp dword ptr [r14 + rax + 32], 0
	je L1
	mov qword ptr [rsp], rdi
	xor edi, edi
	call dominated
	mov eax, dword ptr [rsp]
	and rax, qword ptr [r15 + 80]
	mov dword ptr [r14 + rax + 8], 1
L1:
	xor edi, edi
	sub rsp, -8
	ret
L2:
	call tamarack.trap # call stack exhausted
L3:
	call qword ptr [r15 + 72]
	jmp L0
L4:
	call tamarack.trap # out of bounds memory access

bounded:
	movzx eax, dil
	movzx edi, byte ptr [r14 + rax + 1024]
	add edi, dword ptr [r14 + 65532]
	ret

far:
	lea rax, [rdi + 131076]
	mov rcx, qword ptr [r15 + 96]
	cmp rax, qword ptr [rcx]
	ja L0
	add rdi, 131072
	and rdi, qword ptr [r15 + 80]
	mov edi, dword ptr [r14 + rdi]
	ret
L0:
	call tamarack.trap # out of bounds memory access

clear:
	mov rax, qword ptr [r15 + 96]
	mov rax, qword ptr [rax]
	sub rax, 4
	mov rcx, qword ptr [r15 + 80]
L0:
	mov rdx, rsp
	or rdx, 8388600
	mov rdx, qword ptr [rdx]
	cmp qword ptr [rdx], 0
	jl L2
L1:
	cmp rdi, rax
	jg L3
	mov edx, edi
	and rdx, rcx
	mov dword ptr [r14 + rdx], 0
	add edi, -12
	jne L0
	ret
L2:
	call qword ptr [r15 + 72]
	jmp L1
L3:
	call tamarack.trap # out of bounds memory access

tail:
	mov rax, rsp
	or rax, 8388600
	mov rax, qword ptr [rax]
	cmp qword ptr [rax], 0
	jl L1
L0:
	jmp tail
L1:
	call qword ptr [r15 + 72]
	jmp L0

