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
	push rbx
	push rbp
	sub rsp, 8
	lea eax, [rdi + 1]
	mov ecx, edx
	sub ecx, eax
	add rcx, 1
	cmp rcx, 8
	jb L5
	lea rax, [rdi + rcx]
	mov r8, qword ptr [r15 + 80]
	mov r8, qword ptr [r8]
	mov r9, r8
	sub r9, rax
	lea rax, [rdi + rcx]
	mov rbx, r8
	sub rbx, rax
	or r9, rbx
	lea rax, [rsi + rcx]
	sub r8, rax
	or r8, r9
	mov eax, esi
	sub rax, rdi
	mov r9, -64
	sub r9, rax
	and rax, r9
	or rax, r8
	test rax, rax
	jl L5
	cmp rcx, 64
	jae L0
	mov r8, rcx
	xor eax, eax
	jmp L2
L0:
	mov rax, rcx
	sub rax, rcx
	vxorps xmm0, xmm0, xmm0
	lea r8d, [rdi + rax]
	lea r9d, [rsi + rax]
	vmovups zmm1, zmmword ptr [rip + const0]
	add eax, edi
	mov qword ptr [rsp], rcx
L1:
	vpmovzxbw zmm2, ymmword ptr [r14 + r8]
	vpmovzxbw zmm3, ymmword ptr [r14 + r9]
	vpaddw zmm2, zmm2, zmm3
	vpminuw zmm2, zmm2, zmm1
	vmovups zmm3, zmmword ptr [rip + const1]
	vpmaddwd zmm4, zmm2, zmm3
	vpmovwb ymm2, zmm2
	vpmovzxbw zmm5, ymmword ptr [r14 + r8 + 32]
	vpmovzxbw zmm6, ymmword ptr [r14 + r9 + 32]
	vpaddw zmm5, zmm5, zmm6
	vpminuw zmm5, zmm5, zmm1
	vpmaddwd zmm3, zmm5, zmm3
	vpaddd zmm3, zmm4, zmm3
	vpmovwb ymm4, zmm5
	vmovups ymmword ptr [r14 + rax], ymm2
	vmovups ymmword ptr [r14 + rax + 32], ymm4
	vpaddd zmm0, zmm0, zmm3
	add rcx, -64
	add r8d, 64
	add r9d, 64
	add eax, 64
	cmp rcx, 64
	jae L1
	vextracti64x4 ymm1, zmm0, 0
	vextracti64x4 ymm0, zmm0, 1
	vpaddd ymm0, ymm1, ymm0
	vextracti128 xmm1, ymm0, 0
	vextracti128 xmm0, ymm0, 1
	vpaddd xmm0, xmm1, xmm0
	vpshufd xmm1, xmm0, 78
	vpaddd xmm0, xmm0, xmm1
	vpshufd xmm1, xmm0, 57
	vpaddd xmm0, xmm0, xmm1
	vmovd eax, xmm0
	mov r8, qword ptr [rsp]
L2:
	cmp rcx, 8
	jb L4
	mov r9, r8
	sub r9, rcx
	lea ebx, [rdi + r9]
	lea ebp, [rsi + r9]
	add r9d, edi
	vxorps xmm0, xmm0, xmm0
L3:
	vpmovzxbw xmm1, qword ptr [r14 + rbx]
	vpmovzxbw xmm2, qword ptr [r14 + rbp]
	vpaddw xmm1, xmm1, xmm2
	vpminuw xmm1, xmm1, xmmword ptr [rip + const2]
	vpmaddwd xmm2, xmm1, xmmword ptr [rip + const3]
	vpshufb xmm1, xmm1, xmmword ptr [rip + const4]
	vmovsd qword ptr [r14 + r9], xmm1
	vpaddd xmm0, xmm0, xmm2
	add rcx, -8
	add ebx, 8
	add ebp, 8
	add r9d, 8
	cmp rcx, 8
	jae L3
	vpshufd xmm1, xmm0, 78
	vpaddd xmm0, xmm0, xmm1
	vpshufd xmm1, xmm0, 57
	vpaddd xmm0, xmm0, xmm1
	vmovd r9d, xmm0
	add eax, r9d
L4:
	sub r8, rcx
	mov rcx, r8
	sub rcx, 1
	mov ecx, ecx
	lea ecx, [rcx + rdi + 1]
	cmp ecx, edx
	je L7
	add edi, r8d
	add esi, r8d
	jmp L6
L5:
	xor eax, eax
L6:
	movzx ecx, byte ptr [r14 + rdi]
	movzx r8d, byte ptr [r14 + rsi]
	add ecx, r8d
	cmp ecx, 255
	cmovae ecx, dword ptr [rip + const5]
	mov byte ptr [r14 + rdi], cl
	add eax, ecx
	add esi, 1
	add edi, 1
	cmp edi, edx
	jne L6
L7:
	mov edi, eax
	sub rsp, -8
	pop rbp
	pop rbx
	ret
const0:	i64x2 0x00ff00ff00ff00ff 0x00ff00ff00ff00ff
const1:	i64x2 0x0001000100010001 0x0001000100010001
const2:	i64x2 0x00ff00ff00ff00ff 0x00ff00ff00ff00ff
const3:	i64x2 0x0001000100010001 0x0001000100010001
const4:	i64x2 0x0e0c0a0806040200 0x0e0c0a0806040200
const5:	i32 0xff

