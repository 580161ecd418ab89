package x86

// An encoding is one row of the table.
type encoding struct {
	name     string
	operands string // in Intel order, in the notation of printer.operand
	prefix   prefix // the mandatory prefix
	space    space  // the opcode map
	opcode   byte
	digit    byte // with the flag digit: what the reg field holds, written /digit in the manuals
	flags    flags
}

// Prefixes and opcode spaces are numbered as VEX numbers them.
type (
	prefix uint8
	space  uint8
)

const (
	none prefix = iota
	p66
	pF3
	pF2
)

const (
	m1 space = iota // one-byte opcodes
	m0F
	m0F38
	m0F3A
)

type flags uint16

const (
	vex         flags = 1 << iota // it has a VEX prefix
	digit                         // the reg field extends the opcode
	bare                          // it has no ModRM byte
	regInOpcode                   // it has no ModRM byte, and RM's register is added to the opcode
	conditional                   // the condition is added to the opcode
	byteForm                      // for Size 1, the opcode is one less
	byteSource                    // RM is a byte whatever the Size
	unsized                       // Size does not set W
	wide                          // W is always set
	imm8                          // it has an immediate of one byte
	immFull                       // it has an immediate of Size bytes, but at most four
	shortImm                      // that immediate may be one byte instead, with shortImmBit set in the opcode
	locked                        // it has a LOCK prefix
	quad                          // EVEX sets W, since its lanes have 64 bits
	toMask                        // with EVEX its result is a mask register

	avx = vex | unsized
)

var encodings = [NumOps]encoding{
	Mov:       {"mov", "r m", none, m1, 0x8b, 0, byteForm},
	MovTo:     {"mov", "m r", none, m1, 0x89, 0, byteForm},
	MovImm:    {"mov", "m i", none, m1, 0xc7, 0, digit | byteForm | immFull},
	MovRegImm: {"mov", "m i", none, m1, 0xb8, 0, regInOpcode | immFull},
	Movzx8:    {"movzx", "r m1", none, m0F, 0xb6, 0, byteSource},
	Movzx16:   {"movzx", "r m2", none, m0F, 0xb7, 0, 0},
	Movsx8:    {"movsx", "r m1", none, m0F, 0xbe, 0, byteSource},
	Movsx16:   {"movsx", "r m2", none, m0F, 0xbf, 0, 0},
	Movsx32:   {"movsxd", "r m4", none, m1, 0x63, 0, 0},
	Lea:       {"lea", "r a", none, m1, 0x8d, 0, 0},
	Xchg:      {"xchg", "m r", none, m1, 0x87, 0, byteForm},
	Cmov:      {"cmov", "r m", none, m0F, 0x40, 0, conditional},
	Set:       {"set", "m1", none, m0F, 0x90, 0, digit | conditional | byteSource},
	ReadGS:    {"rdgsbase", "m8", pF3, m0F, 0xae, 1, digit | wide},
	WriteGS:   {"wrgsbase", "m8", pF3, m0F, 0xae, 3, digit | wide},
	Push:      {"push", "m8", none, m1, 0x50, 0, regInOpcode | unsized},
	Pop:       {"pop", "m8", none, m1, 0x58, 0, regInOpcode | unsized},

	Add:      {"add", "r m", none, m1, 0x03, 0, byteForm},
	AddTo:    {"add", "m r", none, m1, 0x01, 0, byteForm},
	AddImm:   {"add", "m i", none, m1, 0x81, 0, digit | byteForm | immFull | shortImm},
	Or:       {"or", "r m", none, m1, 0x0b, 0, byteForm},
	OrTo:     {"or", "m r", none, m1, 0x09, 0, byteForm},
	OrImm:    {"or", "m i", none, m1, 0x81, 1, digit | byteForm | immFull | shortImm},
	Sbb:      {"sbb", "r m", none, m1, 0x1b, 0, byteForm},
	And:      {"and", "r m", none, m1, 0x23, 0, byteForm},
	AndTo:    {"and", "m r", none, m1, 0x21, 0, byteForm},
	AndImm:   {"and", "m i", none, m1, 0x81, 4, digit | byteForm | immFull | shortImm},
	Sub:      {"sub", "r m", none, m1, 0x2b, 0, byteForm},
	SubTo:    {"sub", "m r", none, m1, 0x29, 0, byteForm},
	SubImm:   {"sub", "m i", none, m1, 0x81, 5, digit | byteForm | immFull | shortImm},
	Xor:      {"xor", "r m", none, m1, 0x33, 0, byteForm},
	XorTo:    {"xor", "m r", none, m1, 0x31, 0, byteForm},
	XorImm:   {"xor", "m i", none, m1, 0x81, 6, digit | byteForm | immFull | shortImm},
	Cmp:      {"cmp", "r m", none, m1, 0x3b, 0, byteForm},
	CmpImm:   {"cmp", "m i", none, m1, 0x81, 7, digit | byteForm | immFull | shortImm},
	Test:     {"test", "m r", none, m1, 0x85, 0, byteForm},
	TestImm:  {"test", "m i", none, m1, 0xf7, 0, digit | byteForm | immFull},
	Not:      {"not", "m", none, m1, 0xf7, 2, digit | byteForm},
	Neg:      {"neg", "m", none, m1, 0xf7, 3, digit | byteForm},
	Mul:      {"mul", "m", none, m1, 0xf7, 4, digit | byteForm},
	Div:      {"div", "m", none, m1, 0xf7, 6, digit | byteForm},
	Idiv:     {"idiv", "m", none, m1, 0xf7, 7, digit | byteForm},
	ImulWide: {"imul", "m", none, m1, 0xf7, 5, digit | byteForm},
	Imul:     {"imul", "r m", none, m0F, 0xaf, 0, 0},
	ImulImm:  {"imul", "r m i", none, m1, 0x69, 0, immFull | shortImm},
	Cdq:      {"cdq", "", none, m1, 0x99, 0, bare},
	ShlImm:   {"shl", "m i", none, m1, 0xc1, 4, digit | imm8},
	ShrImm:   {"shr", "m i", none, m1, 0xc1, 5, digit | imm8},
	SarImm:   {"sar", "m i", none, m1, 0xc1, 7, digit | imm8},
	RolCL:    {"rol", "m c", none, m1, 0xd3, 0, digit},
	RorCL:    {"ror", "m c", none, m1, 0xd3, 1, digit},
	Bswap:    {"bswap", "m", none, m0F, 0xc8, 0, regInOpcode},
	Popcnt:   {"popcnt", "r m", pF3, m0F, 0xb8, 0, 0},
	Tzcnt:    {"tzcnt", "r m", pF3, m0F, 0xbc, 0, 0},
	Lzcnt:    {"lzcnt", "r m", pF3, m0F, 0xbd, 0, 0},
	Andn:     {"andn", "r v m", none, m0F38, 0xf2, 0, vex},
	Shlx:     {"shlx", "r m v", p66, m0F38, 0xf7, 0, vex},
	Shrx:     {"shrx", "r m v", pF2, m0F38, 0xf7, 0, vex},
	Sarx:     {"sarx", "r m v", pF3, m0F38, 0xf7, 0, vex},
	Rorx:     {"rorx", "r m i", pF2, m0F3A, 0xf0, 0, vex | imm8},

	LockXadd:    {"xadd", "m r", none, m0F, 0xc1, 0, byteForm | locked},
	LockCmpxchg: {"cmpxchg", "m r", none, m0F, 0xb1, 0, byteForm | locked},
	LockAdd:     {"add", "m r", none, m1, 0x01, 0, byteForm | locked},
	LockOr:      {"or", "m r", none, m1, 0x09, 0, byteForm | locked},
	LockAnd:     {"and", "m r", none, m1, 0x21, 0, byteForm | locked},
	LockSub:     {"sub", "m r", none, m1, 0x29, 0, byteForm | locked},
	LockXor:     {"xor", "m r", none, m1, 0x31, 0, byteForm | locked},
	LockOrImm:   {"or", "m i", none, m1, 0x81, 1, digit | immFull | shortImm | locked},

	CallRelative: {"call", "j", none, m1, 0xe8, 0, bare | immFull},
	JmpRelative:  {"jmp", "j", none, m1, 0xe9, 0, bare | immFull},
	Call:         {"call", "m8", none, m1, 0xff, 2, digit | unsized},
	Jmp:          {"jmp", "m8", none, m1, 0xff, 4, digit | unsized},

	Vmovups:   {"vmovups", "X M16", none, m0F, 0x10, 0, avx},
	VmovupsTo: {"vmovups", "M16 X", none, m0F, 0x11, 0, avx},
	Vmovaps:   {"vmovaps", "X M16", none, m0F, 0x28, 0, avx},
	Vmovss:    {"vmovss", "X M4", pF3, m0F, 0x10, 0, avx},
	VmovssTo:  {"vmovss", "M4 X", pF3, m0F, 0x11, 0, avx},
	Vmovsd:    {"vmovsd", "X M8", pF2, m0F, 0x10, 0, avx},
	VmovsdTo:  {"vmovsd", "M8 X", pF2, m0F, 0x11, 0, avx},
	Vxorps:    {"vxorps", "X V M16", none, m0F, 0x57, 0, avx},
	Vpcmpeqd:  {"vpcmpeqd", "X V M16", p66, m0F, 0x76, 0, avx | toMask},
	Vucomiss:  {"vucomiss", "X M4", none, m0F, 0x2e, 0, avx},
	Vucomisd:  {"vucomisd", "X M8", p66, m0F, 0x2e, 0, avx},
	Vmovd:     {"vmovd", "X m", p66, m0F, 0x6e, 0, vex},
	VmovdTo:   {"vmovd", "m X", p66, m0F, 0x7e, 0, vex},

	Vaddss:       {"vaddss", "X V M4", pF3, m0F, 0x58, 0, avx},
	Vaddsd:       {"vaddsd", "X V M8", pF2, m0F, 0x58, 0, avx},
	Vaddps:       {"vaddps", "X V M16", none, m0F, 0x58, 0, avx},
	Vaddpd:       {"vaddpd", "X V M16", p66, m0F, 0x58, 0, avx | quad},
	Vmulss:       {"vmulss", "X V M4", pF3, m0F, 0x59, 0, avx},
	Vmulsd:       {"vmulsd", "X V M8", pF2, m0F, 0x59, 0, avx},
	Vmulps:       {"vmulps", "X V M16", none, m0F, 0x59, 0, avx},
	Vmulpd:       {"vmulpd", "X V M16", p66, m0F, 0x59, 0, avx | quad},
	Vsubss:       {"vsubss", "X V M4", pF3, m0F, 0x5c, 0, avx},
	Vsubsd:       {"vsubsd", "X V M8", pF2, m0F, 0x5c, 0, avx},
	Vsubps:       {"vsubps", "X V M16", none, m0F, 0x5c, 0, avx},
	Vsubpd:       {"vsubpd", "X V M16", p66, m0F, 0x5c, 0, avx | quad},
	Vminss:       {"vminss", "X V M4", pF3, m0F, 0x5d, 0, avx},
	Vminsd:       {"vminsd", "X V M8", pF2, m0F, 0x5d, 0, avx},
	Vminps:       {"vminps", "X V M16", none, m0F, 0x5d, 0, avx},
	Vminpd:       {"vminpd", "X V M16", p66, m0F, 0x5d, 0, avx | quad},
	Vdivss:       {"vdivss", "X V M4", pF3, m0F, 0x5e, 0, avx},
	Vdivsd:       {"vdivsd", "X V M8", pF2, m0F, 0x5e, 0, avx},
	Vdivps:       {"vdivps", "X V M16", none, m0F, 0x5e, 0, avx},
	Vdivpd:       {"vdivpd", "X V M16", p66, m0F, 0x5e, 0, avx | quad},
	Vmaxss:       {"vmaxss", "X V M4", pF3, m0F, 0x5f, 0, avx},
	Vmaxsd:       {"vmaxsd", "X V M8", pF2, m0F, 0x5f, 0, avx},
	Vmaxps:       {"vmaxps", "X V M16", none, m0F, 0x5f, 0, avx},
	Vmaxpd:       {"vmaxpd", "X V M16", p66, m0F, 0x5f, 0, avx | quad},
	Vsqrtss:      {"vsqrtss", "X V M4", pF3, m0F, 0x51, 0, avx},
	Vsqrtsd:      {"vsqrtsd", "X V M8", pF2, m0F, 0x51, 0, avx},
	Vsqrtps:      {"vsqrtps", "X M16", none, m0F, 0x51, 0, avx},
	Vsqrtpd:      {"vsqrtpd", "X M16", p66, m0F, 0x51, 0, avx | quad},
	Vcmpss:       {"vcmpss", "X V M4 i", pF3, m0F, 0xc2, 0, avx | imm8},
	Vcmpsd:       {"vcmpsd", "X V M8 i", pF2, m0F, 0xc2, 0, avx | imm8},
	Vcmpps:       {"vcmpps", "X V M16 i", none, m0F, 0xc2, 0, avx | imm8 | toMask},
	Vcmppd:       {"vcmppd", "X V M16 i", p66, m0F, 0xc2, 0, avx | imm8 | quad | toMask},
	Vroundss:     {"vroundss", "X V M4 i", p66, m0F3A, 0x0a, 0, avx | imm8},
	Vroundsd:     {"vroundsd", "X V M8 i", p66, m0F3A, 0x0b, 0, avx | imm8},
	Vroundps:     {"vroundps", "X M16 i", p66, m0F3A, 0x08, 0, avx | imm8},
	Vroundpd:     {"vroundpd", "X M16 i", p66, m0F3A, 0x09, 0, avx | imm8 | quad},
	Vandps:       {"vandps", "X V M16", none, m0F, 0x54, 0, avx},
	Vorps:        {"vorps", "X V M16", none, m0F, 0x56, 0, avx},
	Vfmadd231ps:  {"vfmadd231ps", "X V M16", p66, m0F38, 0xb8, 0, avx},
	Vfmadd231pd:  {"vfmadd231pd", "X V M16", p66, m0F38, 0xb8, 0, avx | wide},
	Vfnmadd231ps: {"vfnmadd231ps", "X V M16", p66, m0F38, 0xbc, 0, avx},
	Vfnmadd231pd: {"vfnmadd231pd", "X V M16", p66, m0F38, 0xbc, 0, avx | wide},

	Vcvtsi2ss:  {"vcvtsi2ss", "X V m", pF3, m0F, 0x2a, 0, vex},
	Vcvtsi2sd:  {"vcvtsi2sd", "X V m", pF2, m0F, 0x2a, 0, vex},
	Vcvttss2si: {"vcvttss2si", "r M4", pF3, m0F, 0x2c, 0, vex},
	Vcvttsd2si: {"vcvttsd2si", "r M8", pF2, m0F, 0x2c, 0, vex},
	Vcvtss2sd:  {"vcvtss2sd", "X V M4", pF3, m0F, 0x5a, 0, avx},
	Vcvtsd2ss:  {"vcvtsd2ss", "X V M8", pF2, m0F, 0x5a, 0, avx},
	Vcvtps2pd:  {"vcvtps2pd", "X H8", none, m0F, 0x5a, 0, avx},
	Vcvtpd2ps:  {"vcvtpd2ps", "Y M16", p66, m0F, 0x5a, 0, avx | quad},
	Vcvtdq2ps:  {"vcvtdq2ps", "X M16", none, m0F, 0x5b, 0, avx},
	Vcvtdq2pd:  {"vcvtdq2pd", "X H8", pF3, m0F, 0xe6, 0, avx},
	Vcvttps2dq: {"vcvttps2dq", "X M16", pF3, m0F, 0x5b, 0, avx},
	Vcvttpd2dq: {"vcvttpd2dq", "Y M16", p66, m0F, 0xe6, 0, avx | quad},
	Vpmovsxbw:  {"vpmovsxbw", "X H8", p66, m0F38, 0x20, 0, avx},
	Vpmovsxwd:  {"vpmovsxwd", "X H8", p66, m0F38, 0x23, 0, avx},
	Vpmovsxdq:  {"vpmovsxdq", "X H8", p66, m0F38, 0x25, 0, avx},
	Vpmovzxbw:  {"vpmovzxbw", "X H8", p66, m0F38, 0x30, 0, avx},
	Vpmovzxwd:  {"vpmovzxwd", "X H8", p66, m0F38, 0x33, 0, avx},
	Vpmovzxdq:  {"vpmovzxdq", "X H8", p66, m0F38, 0x35, 0, avx},
	Vpmovsxbd:  {"vpmovsxbd", "X H4", p66, m0F38, 0x21, 0, avx},
	Vpmovsxwq:  {"vpmovsxwq", "X H4", p66, m0F38, 0x24, 0, avx},
	Vpmovzxbd:  {"vpmovzxbd", "X H4", p66, m0F38, 0x31, 0, avx},
	Vpmovzxwq:  {"vpmovzxwq", "X H4", p66, m0F38, 0x34, 0, avx},
	Vpacksswb:  {"vpacksswb", "X V M16", p66, m0F, 0x63, 0, avx},
	Vpackuswb:  {"vpackuswb", "X V M16", p66, m0F, 0x67, 0, avx},
	Vpackssdw:  {"vpackssdw", "X V M16", p66, m0F, 0x6b, 0, avx},
	Vpackusdw:  {"vpackusdw", "X V M16", p66, m0F38, 0x2b, 0, avx},

	Vpand:      {"vpand", "X V M16", p66, m0F, 0xdb, 0, avx},
	Vpandn:     {"vpandn", "X V M16", p66, m0F, 0xdf, 0, avx},
	Vpor:       {"vpor", "X V M16", p66, m0F, 0xeb, 0, avx},
	Vpxor:      {"vpxor", "X V M16", p66, m0F, 0xef, 0, avx},
	Vpaddb:     {"vpaddb", "X V M16", p66, m0F, 0xfc, 0, avx},
	Vpaddw:     {"vpaddw", "X V M16", p66, m0F, 0xfd, 0, avx},
	Vpaddd:     {"vpaddd", "X V M16", p66, m0F, 0xfe, 0, avx},
	Vpaddq:     {"vpaddq", "X V M16", p66, m0F, 0xd4, 0, avx | quad},
	Vpsubb:     {"vpsubb", "X V M16", p66, m0F, 0xf8, 0, avx},
	Vpsubw:     {"vpsubw", "X V M16", p66, m0F, 0xf9, 0, avx},
	Vpsubd:     {"vpsubd", "X V M16", p66, m0F, 0xfa, 0, avx},
	Vpsubq:     {"vpsubq", "X V M16", p66, m0F, 0xfb, 0, avx | quad},
	Vpaddsb:    {"vpaddsb", "X V M16", p66, m0F, 0xec, 0, avx},
	Vpaddsw:    {"vpaddsw", "X V M16", p66, m0F, 0xed, 0, avx},
	Vpaddusb:   {"vpaddusb", "X V M16", p66, m0F, 0xdc, 0, avx},
	Vpaddusw:   {"vpaddusw", "X V M16", p66, m0F, 0xdd, 0, avx},
	Vpsubsb:    {"vpsubsb", "X V M16", p66, m0F, 0xe8, 0, avx},
	Vpsubsw:    {"vpsubsw", "X V M16", p66, m0F, 0xe9, 0, avx},
	Vpsubusb:   {"vpsubusb", "X V M16", p66, m0F, 0xd8, 0, avx},
	Vpsubusw:   {"vpsubusw", "X V M16", p66, m0F, 0xd9, 0, avx},
	Vpavgb:     {"vpavgb", "X V M16", p66, m0F, 0xe0, 0, avx},
	Vpavgw:     {"vpavgw", "X V M16", p66, m0F, 0xe3, 0, avx},
	Vpmullw:    {"vpmullw", "X V M16", p66, m0F, 0xd5, 0, avx},
	Vpmulhw:    {"vpmulhw", "X V M16", p66, m0F, 0xe5, 0, avx},
	Vpmulhuw:   {"vpmulhuw", "X V M16", p66, m0F, 0xe4, 0, avx},
	Vpmuludq:   {"vpmuludq", "X V M16", p66, m0F, 0xf4, 0, avx | quad},
	Vpmaddwd:   {"vpmaddwd", "X V M16", p66, m0F, 0xf5, 0, avx},
	Vpminub:    {"vpminub", "X V M16", p66, m0F, 0xda, 0, avx},
	Vpmaxub:    {"vpmaxub", "X V M16", p66, m0F, 0xde, 0, avx},
	Vpminsw:    {"vpminsw", "X V M16", p66, m0F, 0xea, 0, avx},
	Vpmaxsw:    {"vpmaxsw", "X V M16", p66, m0F, 0xee, 0, avx},
	Vpcmpeqb:   {"vpcmpeqb", "X V M16", p66, m0F, 0x74, 0, avx | toMask},
	Vpcmpeqw:   {"vpcmpeqw", "X V M16", p66, m0F, 0x75, 0, avx | toMask},
	Vpcmpgtb:   {"vpcmpgtb", "X V M16", p66, m0F, 0x64, 0, avx | toMask},
	Vpcmpgtw:   {"vpcmpgtw", "X V M16", p66, m0F, 0x65, 0, avx | toMask},
	Vpcmpgtd:   {"vpcmpgtd", "X V M16", p66, m0F, 0x66, 0, avx | toMask},
	Vpcmpeqq:   {"vpcmpeqq", "X V M16", p66, m0F38, 0x29, 0, avx | quad | toMask},
	Vpcmpgtq:   {"vpcmpgtq", "X V M16", p66, m0F38, 0x37, 0, avx | quad | toMask},
	Vpmulld:    {"vpmulld", "X V M16", p66, m0F38, 0x40, 0, avx},
	Vpmuldq:    {"vpmuldq", "X V M16", p66, m0F38, 0x28, 0, avx | quad},
	Vpmulhrsw:  {"vpmulhrsw", "X V M16", p66, m0F38, 0x0b, 0, avx},
	Vpmaddubsw: {"vpmaddubsw", "X V M16", p66, m0F38, 0x04, 0, avx},
	Vpminsb:    {"vpminsb", "X V M16", p66, m0F38, 0x38, 0, avx},
	Vpminsd:    {"vpminsd", "X V M16", p66, m0F38, 0x39, 0, avx},
	Vpminuw:    {"vpminuw", "X V M16", p66, m0F38, 0x3a, 0, avx},
	Vpminud:    {"vpminud", "X V M16", p66, m0F38, 0x3b, 0, avx},
	Vpmaxsb:    {"vpmaxsb", "X V M16", p66, m0F38, 0x3c, 0, avx},
	Vpmaxsd:    {"vpmaxsd", "X V M16", p66, m0F38, 0x3d, 0, avx},
	Vpmaxuw:    {"vpmaxuw", "X V M16", p66, m0F38, 0x3e, 0, avx},
	Vpmaxud:    {"vpmaxud", "X V M16", p66, m0F38, 0x3f, 0, avx},
	Vpabsb:     {"vpabsb", "X M16", p66, m0F38, 0x1c, 0, avx},
	Vpabsw:     {"vpabsw", "X M16", p66, m0F38, 0x1d, 0, avx},
	Vpabsd:     {"vpabsd", "X M16", p66, m0F38, 0x1e, 0, avx},
	Vptest:     {"vptest", "X M16", p66, m0F38, 0x17, 0, avx},
	Vpmovmskb:  {"vpmovmskb", "r4 R", p66, m0F, 0xd7, 0, avx},
	Vmovmskps:  {"vmovmskps", "r4 R", none, m0F, 0x50, 0, avx},
	Vmovmskpd:  {"vmovmskpd", "r4 R", p66, m0F, 0x50, 0, avx},

	Vpsllw:     {"vpsllw", "X V F16", p66, m0F, 0xf1, 0, avx},
	Vpslld:     {"vpslld", "X V F16", p66, m0F, 0xf2, 0, avx},
	Vpsllq:     {"vpsllq", "X V F16", p66, m0F, 0xf3, 0, avx | quad},
	Vpsrlw:     {"vpsrlw", "X V F16", p66, m0F, 0xd1, 0, avx},
	Vpsrld:     {"vpsrld", "X V F16", p66, m0F, 0xd2, 0, avx},
	Vpsrlq:     {"vpsrlq", "X V F16", p66, m0F, 0xd3, 0, avx | quad},
	Vpsraw:     {"vpsraw", "X V F16", p66, m0F, 0xe1, 0, avx},
	Vpsrad:     {"vpsrad", "X V F16", p66, m0F, 0xe2, 0, avx},
	VpsllwImm:  {"vpsllw", "V R i", p66, m0F, 0x71, 6, avx | digit | imm8},
	VpslldImm:  {"vpslld", "V R i", p66, m0F, 0x72, 6, avx | digit | imm8},
	VpsllqImm:  {"vpsllq", "V R i", p66, m0F, 0x73, 6, avx | digit | imm8 | quad},
	VpslldqImm: {"vpslldq", "V R i", p66, m0F, 0x73, 7, avx | digit | imm8},
	VpsrlwImm:  {"vpsrlw", "V R i", p66, m0F, 0x71, 2, avx | digit | imm8},
	VpsrldImm:  {"vpsrld", "V R i", p66, m0F, 0x72, 2, avx | digit | imm8},
	VpsrlqImm:  {"vpsrlq", "V R i", p66, m0F, 0x73, 2, avx | digit | imm8 | quad},
	VpsrldqImm: {"vpsrldq", "V R i", p66, m0F, 0x73, 3, avx | digit | imm8},
	VpsrawImm:  {"vpsraw", "V R i", p66, m0F, 0x71, 4, avx | digit | imm8},
	VpsradImm:  {"vpsrad", "V R i", p66, m0F, 0x72, 4, avx | digit | imm8},

	Vpunpcklbw:   {"vpunpcklbw", "X V M16", p66, m0F, 0x60, 0, avx},
	Vpunpcklwd:   {"vpunpcklwd", "X V M16", p66, m0F, 0x61, 0, avx},
	Vpunpckldq:   {"vpunpckldq", "X V M16", p66, m0F, 0x62, 0, avx},
	Vpunpcklqdq:  {"vpunpcklqdq", "X V M16", p66, m0F, 0x6c, 0, avx | quad},
	Vpunpckhbw:   {"vpunpckhbw", "X V M16", p66, m0F, 0x68, 0, avx},
	Vpunpckhwd:   {"vpunpckhwd", "X V M16", p66, m0F, 0x69, 0, avx},
	Vpunpckhdq:   {"vpunpckhdq", "X V M16", p66, m0F, 0x6a, 0, avx},
	Vpunpckhqdq:  {"vpunpckhqdq", "X V M16", p66, m0F, 0x6d, 0, avx | quad},
	Vpshufb:      {"vpshufb", "X V M16", p66, m0F38, 0x00, 0, avx},
	Vpshufd:      {"vpshufd", "X M16 i", p66, m0F, 0x70, 0, avx | imm8},
	Vpshuflw:     {"vpshuflw", "X M16 i", pF2, m0F, 0x70, 0, avx | imm8},
	Vpshufhw:     {"vpshufhw", "X M16 i", pF3, m0F, 0x70, 0, avx | imm8},
	Vshufps:      {"vshufps", "X V M16 i", none, m0F, 0xc6, 0, avx | imm8},
	Vpalignr:     {"vpalignr", "X V M16 i", p66, m0F3A, 0x0f, 0, avx | imm8},
	Vpblendw:     {"vpblendw", "X V M16 i", p66, m0F3A, 0x0e, 0, avx | imm8},
	Vpblendd:     {"vpblendd", "X V M16 i", p66, m0F3A, 0x02, 0, avx | imm8},
	Vblendvps:    {"vblendvps", "X V M16 L", p66, m0F3A, 0x4a, 0, avx | imm8},
	Vblendvpd:    {"vblendvpd", "X V M16 L", p66, m0F3A, 0x4b, 0, avx | imm8},
	Vpblendvb:    {"vpblendvb", "X V M16 L", p66, m0F3A, 0x4c, 0, avx | imm8},
	Vpbroadcastb: {"vpbroadcastb", "X M1", p66, m0F38, 0x78, 0, avx},
	Vpbroadcastw: {"vpbroadcastw", "X M2", p66, m0F38, 0x79, 0, avx},
	Vpbroadcastd: {"vpbroadcastd", "X M4", p66, m0F38, 0x58, 0, avx},
	Vpbroadcastq: {"vpbroadcastq", "X M8", p66, m0F38, 0x59, 0, avx | quad},
	Vinsertps:    {"vinsertps", "X V M4 i", p66, m0F3A, 0x21, 0, avx | imm8},
	Vpinsrb:      {"vpinsrb", "X V d1 i", p66, m0F3A, 0x20, 0, avx | imm8},
	Vpinsrw:      {"vpinsrw", "X V d2 i", p66, m0F, 0xc4, 0, avx | imm8},
	Vpinsrd:      {"vpinsrd", "X V m4 i", p66, m0F3A, 0x22, 0, avx | imm8},
	Vpinsrq:      {"vpinsrq", "X V m8 i", p66, m0F3A, 0x22, 0, avx | imm8 | wide},
	Vpextrb:      {"vpextrb", "d1 X i", p66, m0F3A, 0x14, 0, avx | imm8},
	Vpextrw:      {"vpextrw", "d2 X i", p66, m0F3A, 0x15, 0, avx | imm8},
	Vpextrd:      {"vpextrd", "m4 X i", p66, m0F3A, 0x16, 0, avx | imm8},
	Vpextrq:      {"vpextrq", "m8 X i", p66, m0F3A, 0x16, 0, avx | imm8 | wide},

	Vpmovsxbq: {"vpmovsxbq", "X H2", p66, m0F38, 0x22, 0, avx},
	Vpmovzxbq: {"vpmovzxbq", "X H2", p66, m0F38, 0x32, 0, avx},

	Vinserti128:  {"vinserti128", "X V H8 i", p66, m0F3A, 0x38, 0, avx | imm8},
	Vextracti128: {"vextracti128", "H8 X i", p66, m0F3A, 0x39, 0, avx | imm8},

	Vinserti64x4:  {"vinserti64x4", "X V H8 i", p66, m0F3A, 0x3a, 0, avx | imm8 | quad},
	Vextracti64x4: {"vextracti64x4", "H8 X i", p66, m0F3A, 0x3b, 0, avx | imm8 | quad},
	Vpternlogd:    {"vpternlogd", "X V M16 i", p66, m0F3A, 0x25, 0, avx | imm8},
	Vpmovm2b:      {"vpmovm2b", "X K", pF3, m0F38, 0x28, 0, avx},
	Vpmovm2w:      {"vpmovm2w", "X K", pF3, m0F38, 0x28, 0, avx | quad},
	Vpmovm2d:      {"vpmovm2d", "X K", pF3, m0F38, 0x38, 0, avx},
	Vpmovm2q:      {"vpmovm2q", "X K", pF3, m0F38, 0x38, 0, avx | quad},
	Vpmovwb:       {"vpmovwb", "H8 X", pF3, m0F38, 0x30, 0, avx},
	Vpmovdb:       {"vpmovdb", "H4 X", pF3, m0F38, 0x31, 0, avx},
	Vpmovqb:       {"vpmovqb", "H2 X", pF3, m0F38, 0x32, 0, avx},
	Vpmovdw:       {"vpmovdw", "H8 X", pF3, m0F38, 0x33, 0, avx},
	Vpmovqw:       {"vpmovqw", "H4 X", pF3, m0F38, 0x34, 0, avx},
	Vpmovqd:       {"vpmovqd", "H8 X", pF3, m0F38, 0x35, 0, avx},
}
