package x86

// An Op is one encoding of an instruction.
type Op uint16

// The encodings.
const (
	// Moves. A name that ends in To writes its RM, and one in Imm takes an immediate.
	Mov Op = iota
	MovTo
	MovImm
	MovRegImm
	Movzx8
	Movzx16
	Movsx8
	Movsx16
	Movsx32
	Lea
	Xchg
	Cmov
	Set
	ReadGS
	WriteGS
	Push
	Pop

	// Arithmetic.
	Add
	AddTo
	AddImm
	Or
	OrTo
	OrImm
	Sbb
	And
	AndTo
	AndImm
	Sub
	SubTo
	SubImm
	Xor
	XorTo
	XorImm
	Cmp
	CmpImm
	Test
	TestImm
	Not
	Neg
	Mul
	Div
	Idiv
	ImulWide
	Imul
	ImulImm
	Cdq
	ShlImm
	ShrImm
	SarImm
	RolCL
	RorCL
	Bswap
	Popcnt
	Tzcnt
	Lzcnt
	Andn
	Shlx
	Shrx
	Sarx
	Rorx

	// Atomics.
	LockXadd
	LockCmpxchg
	LockAdd
	LockOr
	LockAnd
	LockSub
	LockXor
	LockOrImm

	// Control. The immediate of a relative one is its distance.
	CallRelative
	JmpRelative
	Call
	Jmp

	// Moves and comparisons in vector registers. Size 8 makes Vmovd move 64 bits.
	Vmovups
	VmovupsTo
	Vmovaps
	Vmovss
	VmovssTo
	Vmovsd
	VmovsdTo
	Vxorps
	Vpcmpeqd
	Vucomiss
	Vucomisd
	Vmovd
	VmovdTo

	// Floats.
	Vaddss
	Vaddsd
	Vaddps
	Vaddpd
	Vmulss
	Vmulsd
	Vmulps
	Vmulpd
	Vsubss
	Vsubsd
	Vsubps
	Vsubpd
	Vminss
	Vminsd
	Vminps
	Vminpd
	Vdivss
	Vdivsd
	Vdivps
	Vdivpd
	Vmaxss
	Vmaxsd
	Vmaxps
	Vmaxpd
	Vsqrtss
	Vsqrtsd
	Vsqrtps
	Vsqrtpd
	Vcmpss
	Vcmpsd
	Vcmpps
	Vcmppd
	Vroundss
	Vroundsd
	Vroundps
	Vroundpd
	Vandps
	Vorps
	Vfmadd231ps
	Vfmadd231pd
	Vfnmadd231ps
	Vfnmadd231pd

	// Conversions. Size is that of the integer in a general register.
	Vcvtsi2ss
	Vcvtsi2sd
	Vcvttss2si
	Vcvttsd2si
	Vcvtss2sd
	Vcvtsd2ss
	Vcvtps2pd
	Vcvtpd2ps
	Vcvtdq2ps
	Vcvtdq2pd
	Vcvttps2dq
	Vcvttpd2dq
	Vpmovsxbw
	Vpmovsxwd
	Vpmovsxdq
	Vpmovzxbw
	Vpmovzxwd
	Vpmovzxdq
	Vpmovsxbd
	Vpmovsxwq
	Vpmovzxbd
	Vpmovzxwq
	Vpacksswb
	Vpackuswb
	Vpackssdw
	Vpackusdw

	// Integer lanes.
	Vpand
	Vpandn
	Vpor
	Vpxor
	Vpaddb
	Vpaddw
	Vpaddd
	Vpaddq
	Vpsubb
	Vpsubw
	Vpsubd
	Vpsubq
	Vpaddsb
	Vpaddsw
	Vpaddusb
	Vpaddusw
	Vpsubsb
	Vpsubsw
	Vpsubusb
	Vpsubusw
	Vpavgb
	Vpavgw
	Vpmullw
	Vpmulhw
	Vpmulhuw
	Vpmuludq
	Vpmaddwd
	Vpminub
	Vpmaxub
	Vpminsw
	Vpmaxsw
	Vpcmpeqb
	Vpcmpeqw
	Vpcmpgtb
	Vpcmpgtw
	Vpcmpgtd
	Vpcmpeqq
	Vpcmpgtq
	Vpmulld
	Vpmuldq
	Vpmulhrsw
	Vpmaddubsw
	Vpminsb
	Vpminsd
	Vpminuw
	Vpminud
	Vpmaxsb
	Vpmaxsd
	Vpmaxuw
	Vpmaxud
	Vpabsb
	Vpabsw
	Vpabsd
	Vptest
	Vpmovmskb
	Vmovmskps
	Vmovmskpd

	// Shifts of lanes. Those by an immediate put their result in V.
	Vpsllw
	Vpslld
	Vpsllq
	Vpsrlw
	Vpsrld
	Vpsrlq
	Vpsraw
	Vpsrad
	VpsllwImm
	VpslldImm
	VpsllqImm
	VpslldqImm
	VpsrlwImm
	VpsrldImm
	VpsrlqImm
	VpsrldqImm
	VpsrawImm
	VpsradImm

	// Moves between lanes.
	Vpunpcklbw
	Vpunpcklwd
	Vpunpckldq
	Vpunpcklqdq
	Vpunpckhbw
	Vpunpckhwd
	Vpunpckhdq
	Vpunpckhqdq
	Vpshufb
	Vpshufd
	Vpshuflw
	Vpshufhw
	Vshufps
	Vpalignr
	Vpblendw
	Vpblendd
	Vblendvps
	Vblendvpd
	Vpblendvb
	Vpbroadcastb
	Vpbroadcastw
	Vpbroadcastd
	Vpbroadcastq
	Vinsertps
	Vpinsrb
	Vpinsrw
	Vpinsrd
	Vpinsrq
	Vpextrb
	Vpextrw
	Vpextrd
	Vpextrq
	Vpmovsxbq
	Vpmovzxbq

	// These exist only with the Size YMM.
	Vinserti128
	Vextracti128

	// These exist only with the Size ZMM.
	Vinserti64x4
	Vextracti64x4
	Vpternlogd
	Vpmovm2b
	Vpmovm2w
	Vpmovm2d
	Vpmovm2q
	Vpmovwb
	Vpmovdb
	Vpmovqb
	Vpmovdw
	Vpmovqw
	Vpmovqd

	NumOps
)
