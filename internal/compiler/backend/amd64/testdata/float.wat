(module
  (memory 1)
  (func $add_from_memory (param i32 f64) (result f64)
    (f64.add (f64.load (local.get 0)) (local.get 1)))
  (func $min (param f32 f32) (result f32)
    (f32.min (local.get 0) (local.get 1)))
  (func $max_with_constant (param f32) (result f32)
    (f32.max (local.get 0) (f32.const 1)))
  (func $select_least (param f32 f32) (result f32)
    (select (local.get 0) (local.get 1) (f32.lt (local.get 0) (local.get 1))))
  (func $truncate (param f64) (result i32)
    (i32.trunc_f64_s (local.get 0)))
  (func $saturate (param f64) (result i32)
    (i32.trunc_sat_f64_s (local.get 0))))
;; ---- expected ----
add_from_memory:
	vaddsd xmm0, xmm0, qword ptr [r14 + rdi]
	ret

min:
	vminss xmm2, xmm0, xmm1
	vminss xmm3, xmm1, xmm0
	vorps xmm2, xmm2, xmm3
	vcmpunordss xmm3, xmm0, xmm1
	vaddss xmm0, xmm0, xmm1
	vblendvps xmm0, xmm2, xmm0, xmm3
	ret

max_with_constant:
	vmovsd xmm1, qword ptr [rip + const0]
	vmaxss xmm0, xmm1, xmm0
	vaddss xmm0, xmm0, dword ptr [rip + const1]
	ret
const0:	f32 0x3f800000
const1:	f32 0x80000000

select_least:
	vminss xmm0, xmm0, xmm1
	ret

truncate:
	vucomisd xmm0, qword ptr [rip + const0]
	jp L0
	jbe L1
	vucomisd xmm0, qword ptr [rip + const1]
	jae L2
	vcvttsd2si edi, xmm0
	ret
L0:
	call tamarack.trap # invalid conversion to integer
L1:
	call tamarack.trap # integer overflow
L2:
	call tamarack.trap # integer overflow
const0:	f64 0xc1e0000000200000
const1:	f64 0x41e0000000000000

saturate:
	vcvttsd2si edi, xmm0
	vucomisd xmm0, qword ptr [rip + const0]
	cmovae edi, dword ptr [rip + const1]
	cmovp edi, dword ptr [rip + const2]
	ret
const0:	f64 0x41e0000000000000
const1:	i32 0x7fffffff
const2:	i32 0x0

