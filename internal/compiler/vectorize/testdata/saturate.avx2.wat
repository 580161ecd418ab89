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
	vmovups ymm1, ymmword ptr [rip + const0]
	add eax, edi
	mov qword ptr [rsp], rcx
L1:
	vpmovzxbw ymm2, xmmword ptr [r14 + r8]
	vpmovzxbw ymm3, xmmword ptr [r14 + r9]
	vpaddw ymm2, ymm2, ymm3
	vpminuw ymm2, ymm2, ymm1
	vmovups ymm3, ymmword ptr [rip + const1]
	vpmaddwd ymm4, ymm2, ymm3
	vmovups ymm5, ymmword ptr [rip + const2]
	vpshufb ymm2, ymm2, ymm5
	vextracti128 xmm6, ymm2, 1
	vpunpcklqdq xmm2, xmm2, xmm6
	vpmovzxbw ymm6, xmmword ptr [r14 + r8 + 16]
	vpmovzxbw ymm7, xmmword ptr [r14 + r9 + 16]
	vpaddw ymm6, ymm6, ymm7
	vpminuw ymm6, ymm6, ymm1
	vpmaddwd ymm7, ymm6, ymm3
	vpaddd ymm4, ymm4, ymm7
	vpshufb ymm6, ymm6, ymm5
	vextracti128 xmm7, ymm6, 1
	vpunpcklqdq xmm6, xmm6, xmm7
	vpmovzxbw ymm7, xmmword ptr [r14 + r8 + 32]
	vpmovzxbw ymm8, xmmword ptr [r14 + r9 + 32]
	vpaddw ymm7, ymm7, ymm8
	vpminuw ymm7, ymm7, ymm1
	vpmaddwd ymm8, ymm7, ymm3
	vpaddd ymm4, ymm4, ymm8
	vpshufb ymm7, ymm7, ymm5
	vextracti128 xmm8, ymm7, 1
	vpunpcklqdq xmm7, xmm7, xmm8
	vpmovzxbw ymm8, xmmword ptr [r14 + r8 + 48]
	vpmovzxbw ymm9, xmmword ptr [r14 + r9 + 48]
	vpaddw ymm8, ymm8, ymm9
	vpminuw ymm8, ymm8, ymm1
	vpmaddwd ymm3, ymm8, ymm3
	vpaddd ymm3, ymm4, ymm3
	vpshufb ymm4, ymm8, ymm5
	vextracti128 xmm5, ymm4, 1
	vpunpcklqdq xmm4, xmm4, xmm5
	vmovups xmmword ptr [r14 + rax], xmm2
	vmovups xmmword ptr [r14 + rax + 16], xmm6
	vmovups xmmword ptr [r14 + rax + 32], xmm7
	vmovups xmmword ptr [r14 + rax + 48], xmm4
	vpaddd ymm0, ymm0, ymm3
	add rcx, -64
	add r8d, 64
	add r9d, 64
	add eax, 64
	cmp rcx, 64
	jae L1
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
	vpminuw xmm1, xmm1, xmmword ptr [rip + const3]
	vpmaddwd xmm2, xmm1, xmmword ptr [rip + const4]
	vpshufb xmm1, xmm1, xmmword ptr [rip + const5]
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
	cmovae ecx, dword ptr [rip + const6]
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
const2:	i64x2 0x0e0c0a0806040200 0x0e0c0a0806040200
const3:	i64x2 0x00ff00ff00ff00ff 0x00ff00ff00ff00ff
const4:	i64x2 0x0001000100010001 0x0001000100010001
const5:	i64x2 0x0e0c0a0806040200 0x0e0c0a0806040200
const6:	i32 0xff

