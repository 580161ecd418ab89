package amd64

// An encoding is one row of the table.
type encoding struct {
	name   string
	prefix prefix
	space  space
	opcode byte
	digit  byte
	flags  flags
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
	vex         flags = 1 << iota
	digit             // the reg field extends the opcode
	bare              // no ModRM byte
	regInOpcode       // nor here: RM's register is added to the opcode
	conditional       // the condition is added to the opcode
	byteForm          // for Size 1, the opcode is one less
	byteSource        // RM is a byte whatever the Size
	unsized           // Size does not set W
	wide              // W is always set
	imm8
	immFull  // an immediate of Size bytes, but at most four
	shortImm // which may be one byte instead, with 2 added to the opcode
	locked
)

var encodings = [NumOps]encoding{
	Mov:       {"mov", none, m1, 0x8b, 0, byteForm},
	MovTo:     {"mov", none, m1, 0x89, 0, byteForm},
	MovImm:    {"mov", none, m1, 0xc7, 0, digit | byteForm | immFull},
	MovRegImm: {"mov", none, m1, 0xb8, 0, regInOpcode | immFull},
	Movzx8:    {"movzx", none, m0F, 0xb6, 0, byteSource},
	Movzx16:   {"movzx", none, m0F, 0xb7, 0, 0},
	Movsx8:    {"movsx", none, m0F, 0xbe, 0, byteSource},
	Movsx16:   {"movsx", none, m0F, 0xbf, 0, 0},
	Movsx32:   {"movsxd", none, m1, 0x63, 0, 0},
	Lea:       {"lea", none, m1, 0x8d, 0, 0},
	Xchg:      {"xchg", none, m1, 0x87, 0, byteForm},
	Cmov:      {"cmov", none, m0F, 0x40, 0, conditional},
	Set:       {"set", none, m0F, 0x90, 0, digit | conditional | byteSource},
	Push:      {"push", none, m1, 0x50, 0, regInOpcode | unsized},
	Pop:       {"pop", none, m1, 0x58, 0, regInOpcode | unsized},

	Add:      {"add", none, m1, 0x03, 0, byteForm},
	AddTo:    {"add", none, m1, 0x01, 0, byteForm},
	AddImm:   {"add", none, m1, 0x81, 0, digit | byteForm | immFull | shortImm},
	Or:       {"or", none, m1, 0x0b, 0, byteForm},
	OrTo:     {"or", none, m1, 0x09, 0, byteForm},
	OrImm:    {"or", none, m1, 0x81, 1, digit | byteForm | immFull | shortImm},
	Adc:      {"adc", none, m1, 0x13, 0, byteForm},
	Sbb:      {"sbb", none, m1, 0x1b, 0, byteForm},
	And:      {"and", none, m1, 0x23, 0, byteForm},
	AndTo:    {"and", none, m1, 0x21, 0, byteForm},
	AndImm:   {"and", none, m1, 0x81, 4, digit | byteForm | immFull | shortImm},
	Sub:      {"sub", none, m1, 0x2b, 0, byteForm},
	SubTo:    {"sub", none, m1, 0x29, 0, byteForm},
	SubImm:   {"sub", none, m1, 0x81, 5, digit | byteForm | immFull | shortImm},
	Xor:      {"xor", none, m1, 0x33, 0, byteForm},
	XorTo:    {"xor", none, m1, 0x31, 0, byteForm},
	XorImm:   {"xor", none, m1, 0x81, 6, digit | byteForm | immFull | shortImm},
	Cmp:      {"cmp", none, m1, 0x3b, 0, byteForm},
	CmpTo:    {"cmp", none, m1, 0x39, 0, byteForm},
	CmpImm:   {"cmp", none, m1, 0x81, 7, digit | byteForm | immFull | shortImm},
	Test:     {"test", none, m1, 0x85, 0, byteForm},
	TestImm:  {"test", none, m1, 0xf7, 0, digit | byteForm | immFull},
	Not:      {"not", none, m1, 0xf7, 2, digit | byteForm},
	Neg:      {"neg", none, m1, 0xf7, 3, digit | byteForm},
	Mul:      {"mul", none, m1, 0xf7, 4, digit | byteForm},
	Div:      {"div", none, m1, 0xf7, 6, digit | byteForm},
	Idiv:     {"idiv", none, m1, 0xf7, 7, digit | byteForm},
	ImulWide: {"imul", none, m1, 0xf7, 5, digit | byteForm},
	Imul:     {"imul", none, m0F, 0xaf, 0, 0},
	ImulImm:  {"imul", none, m1, 0x69, 0, immFull | shortImm},
	Cdq:      {"cdq", none, m1, 0x99, 0, bare},
	RolImm:   {"rol", none, m1, 0xc1, 0, digit | imm8},
	RorImm:   {"ror", none, m1, 0xc1, 1, digit | imm8},
	ShlImm:   {"shl", none, m1, 0xc1, 4, digit | imm8},
	ShrImm:   {"shr", none, m1, 0xc1, 5, digit | imm8},
	SarImm:   {"sar", none, m1, 0xc1, 7, digit | imm8},
	RolCL:    {"rol", none, m1, 0xd3, 0, digit},
	RorCL:    {"ror", none, m1, 0xd3, 1, digit},
	Bswap:    {"bswap", none, m0F, 0xc8, 0, regInOpcode},
	Popcnt:   {"popcnt", pF3, m0F, 0xb8, 0, 0},
	Tzcnt:    {"tzcnt", pF3, m0F, 0xbc, 0, 0},
	Lzcnt:    {"lzcnt", pF3, m0F, 0xbd, 0, 0},
	Andn:     {"andn", none, m0F38, 0xf2, 0, vex},
	Shlx:     {"shlx", p66, m0F38, 0xf7, 0, vex},
	Shrx:     {"shrx", pF2, m0F38, 0xf7, 0, vex},
	Sarx:     {"sarx", pF3, m0F38, 0xf7, 0, vex},
	Rorx:     {"rorx", pF2, m0F3A, 0xf0, 0, vex | imm8},

	LockXadd:    {"xadd", none, m0F, 0xc1, 0, byteForm | locked},
	LockCmpxchg: {"cmpxchg", none, m0F, 0xb1, 0, byteForm | locked},
	LockAdd:     {"add", none, m1, 0x01, 0, byteForm | locked},
	LockOr:      {"or", none, m1, 0x09, 0, byteForm | locked},
	LockAnd:     {"and", none, m1, 0x21, 0, byteForm | locked},
	LockSub:     {"sub", none, m1, 0x29, 0, byteForm | locked},
	LockXor:     {"xor", none, m1, 0x31, 0, byteForm | locked},
	LockOrImm:   {"or", none, m1, 0x81, 1, digit | immFull | shortImm | locked},

	CallRelative: {"call", none, m1, 0xe8, 0, bare | immFull},
	JmpRelative:  {"jmp", none, m1, 0xe9, 0, bare | immFull},
	Call:         {"call", none, m1, 0xff, 2, digit | unsized},
	Jmp:          {"jmp", none, m1, 0xff, 4, digit | unsized},

	Vmovups:   {"vmovups", none, m0F, 0x10, 0, vex | unsized},
	VmovupsTo: {"vmovups", none, m0F, 0x11, 0, vex | unsized},
	Vmovaps:   {"vmovaps", none, m0F, 0x28, 0, vex | unsized},
	Vmovss:    {"vmovss", pF3, m0F, 0x10, 0, vex | unsized},
	VmovssTo:  {"vmovss", pF3, m0F, 0x11, 0, vex | unsized},
	Vmovsd:    {"vmovsd", pF2, m0F, 0x10, 0, vex | unsized},
	VmovsdTo:  {"vmovsd", pF2, m0F, 0x11, 0, vex | unsized},
	Vxorps:    {"vxorps", none, m0F, 0x57, 0, vex | unsized},
	Vpcmpeqd:  {"vpcmpeqd", p66, m0F, 0x76, 0, vex | unsized},
	Vucomiss:  {"vucomiss", none, m0F, 0x2e, 0, vex | unsized},
	Vucomisd:  {"vucomisd", p66, m0F, 0x2e, 0, vex | unsized},
	Vmovd:     {"vmovd", p66, m0F, 0x6e, 0, vex},
	VmovdTo:   {"vmovd", p66, m0F, 0x7e, 0, vex},
}
