package a64

// An Op is a row of the table of instructions. Zero is none.
type Op uint16

// The instructions.
const (
	// Integers.
	Add Op = iota + 1
	Sub
	Subs
	AddImm
	AddsImm
	SubImm
	SubsImm
	AddExt
	SubExt
	SubsExt
	And
	Ands
	Orr
	Eor
	Bic
	Orn
	Eon
	AndImm
	AndsImm
	OrrImm
	EorImm
	Movn
	Movz
	Movk
	Sbfm
	Bfm
	Ubfm
	Extr
	Lslv
	Lsrv
	Asrv
	Rorv
	Udiv
	Sdiv
	Madd
	Msub
	Smaddl
	Smsubl
	Smulh
	Umulh
	Rbit
	Clz
	RevW
	RevX
	Csel
	Csinc
	Csinv
	Csneg
	Ccmp
	CcmpImm
	CcmnImm

	// Control.
	B
	Bl
	Br
	Blr
	Ret
	Adr
	Adrp
	Nop
	Udf
	Dmb
	ReadThreadPointer

	// Scalar floats.
	Fadd
	Fsub
	Fmul
	Fdiv
	Fmax
	Fmin
	Fabs
	Fneg
	Fsqrt
	Frintn
	Frintp
	Frintm
	Frintz
	Fcmp
	FcmpZero
	Fcsel
	FmovImm
	Promote
	Demote
	FmovToVector
	FmovToGeneral
	Scvtf
	Ucvtf
	Fcvtzs
	Fcvtzu

	// Vectors of bits.
	Vand
	Vbic
	Vorr
	Vorn
	Veor
	Vbsl
	Vbit
	Vnot
	Vcnt

	// Vectors of integers. Where lanes differ in size, an instruction's is the narrow one.
	Vadd
	Vsub
	Vmul
	Vmla
	Vmls
	Vcmeq
	Vcmgt
	Vcmge
	Vcmhi
	Vcmhs
	VcmeqZero
	VcmltZero
	Vsmax
	Vsmin
	Vumax
	Vumin
	Vsqadd
	Vuqadd
	Vsqsub
	Vuqsub
	Vurhadd
	Vsqrdmulh
	Vsshl
	Vushl
	Vaddp
	Vumaxp
	Vabs
	Vneg
	Vaddv
	Vsaddlp
	Vuaddlp
	Vsadalp
	Vuadalp
	Vsmull
	Vsmull2
	Vumull
	Vumull2
	Vsmlal
	Vsmlal2
	Vumlal
	Vumlal2
	Vxtn
	Vsqxtn
	Vsqxtn2
	Vsqxtun
	Vsqxtun2
	Vuqxtn
	Vshl
	Vsshr
	Vushr
	Vssra
	Vusra
	Vsshll
	Vsshll2
	Vushll
	Vushll2

	// Vectors of floats.
	Vfadd
	Vfsub
	Vfmul
	Vfdiv
	Vfmax
	Vfmin
	Vfmla
	Vfmls
	Vfcmeq
	Vfcmge
	Vfcmgt
	Vfabs
	Vfneg
	Vfsqrt
	Vfrintn
	Vfrintm
	Vfrintp
	Vfrintz
	Vfcvtzs
	Vfcvtzu
	Vscvtf
	Vucvtf
	Vfcvtn
	Vfcvtl

	// Moves of lanes.
	Vuzp1
	Vuzp2
	Vtrn1
	Vtrn2
	Vzip1
	Vzip2
	Vrev64
	Vrev32
	Vrev16
	Vext
	Vtbl
	Vtbx
	Vdup
	VdupLane
	VdupScalar
	Vins
	VinsLane
	Vumov
	Vsmov

	// Loads and stores with any Address.
	Ldr
	LdrsW
	LdrsX
	LdrV
	Str
	StrV

	// Pairs.
	Ldp
	Stp
	LdpV
	StpV

	// Loads and stores whose address is a register.
	Ld1r
	Ld1
	St1
	Ldar
	Stlr
	Ldaxr
	Stlxr

	// The atomics of the Large System Extensions.
	Ldaddal
	Ldclral
	Ldeoral
	Ldsetal
	Swpal
	Casal

	NumOps
)

// AccessesMemory reports whether op has an address. All such instructions are listed last.
func (op Op) AccessesMemory() bool { return op >= Ldr }

// IsLoad reports whether op is a load of one register that takes any address: see At and Indexed.
func (op Op) IsLoad() bool { return op >= Ldr && op <= LdrV }

// IsStore is IsLoad for stores.
func (op Op) IsStore() bool { return op == Str || op == StrV }
