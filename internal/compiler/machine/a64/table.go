package a64

// An encoding is one instruction with all of its fields zero.
type encoding struct {
	name   string // a star stands for b, h or w in a narrow access
	bits   Word
	sizing sizing
	// operands tells the tests how an assembler writes the instruction. It has a word for each
	// immediate, and two letters for each register. The second letter is the register's field,
	// and the first says how it is read:
	//
	//	R        a general register of the instruction's size
	//	W, X     a general register of 32 or 64 bits
	//	F        a scalar of the instruction's size
	//	S, D     a scalar of 32 or 64 bits
	//	P        a scalar of the size that Precision gives
	//	V        a vector with lanes of the instruction's size
	//	H, L     the lower half of that, or a vector with lanes twice as long
	//	B, I     a vector of bytes, or of halfwords
	//	E, O, T  the lane that Lane, FromLane or LaneInMemory gives
	operands string
}

// A sizing says which sizes an instruction has, and which bits tell them.
type sizing uint8

const (
	fixed           sizing = iota // the size makes no difference
	wide                          // general registers of 32 or 64 bits
	wideField                     // the same for bit fields, which say it twice
	precise                       // scalar floats, or lanes of floats
	lanes                         // lanes of any size
	narrowLanes                   // lanes of at most 4 bytes
	tinyLanes                     // lanes of at most 2 bytes
	shifting                      // lanes that are shifted by an immediate
	oneLane                       // a single lane
	oneLaneOut                    // a single lane that goes to a general register
	oneTinyLane                   // a single lane of at most 2 bytes
	accessing                     // a load or store of a general register
	accessingNarrow               // one of at most 4 bytes
	accessingTiny                 // one of at most 2 bytes
	accessingVector               // a load or store of a vector register
	accessingLane                 // a load or store of one lane
	repeating                     // a load into every lane
	pairing                       // a pair of vector registers, or a literal
)

// sizings holds the bits for each size in bytes.
var sizings = [...]struct {
	least, most int
	bits        [17]Word
}{
	fixed:           {least: 4, most: 4},
	wide:            {4, 8, [17]Word{8: 1 << 31}},
	wideField:       {4, 8, [17]Word{8: 1<<31 | 1<<22}},
	precise:         {4, 8, [17]Word{8: 1 << 22}},
	lanes:           {1, 8, [17]Word{2: 1 << 22, 4: 2 << 22, 8: 3 << 22}},
	narrowLanes:     {1, 4, [17]Word{2: 1 << 22, 4: 2 << 22}},
	tinyLanes:       {1, 2, [17]Word{2: 1 << 22}},
	shifting:        {1, 8, [17]Word{1: 8 << 16, 2: 16 << 16, 4: 32 << 16, 8: 64 << 16}},
	oneLane:         {1, 8, [17]Word{1: 1 << 16, 2: 2 << 16, 4: 4 << 16, 8: 8 << 16}},
	oneLaneOut:      {1, 8, [17]Word{1: 1 << 16, 2: 2 << 16, 4: 4 << 16, 8: 8<<16 | 1<<30}},
	oneTinyLane:     {1, 2, [17]Word{1: 1 << 16, 2: 2 << 16}},
	accessing:       {1, 8, [17]Word{2: 1 << 30, 4: 2 << 30, 8: 3 << 30}},
	accessingNarrow: {1, 4, [17]Word{2: 1 << 30, 4: 2 << 30}},
	accessingTiny:   {1, 2, [17]Word{2: 1 << 30}},
	accessingVector: {1, 16, [17]Word{2: 1 << 30, 4: 2 << 30, 8: 3 << 30, 16: 1 << 23}},
	accessingLane:   {1, 8, [17]Word{2: 1 << 14, 4: 1 << 15, 8: 1<<15 | 1<<10}},
	repeating:       {1, 8, [17]Word{2: 1 << 10, 4: 2 << 10, 8: 3 << 10}},
	pairing:         {4, 16, [17]Word{8: 1 << 30, 16: 2 << 30}},
}

// Of returns op at a size, which is that of its operands, its lanes or its access.
func (op Op) Of(size int) Word {
	e := &encodings[op]
	return e.bits | sizings[e.sizing].bits[size]
}

var encodings = [NumOps]encoding{
	Add:     {"add", 0x0b000000, wide, "Rd, Rn, Rm, shift"},
	Sub:     {"sub", 0x4b000000, wide, "Rd, Rn, Rm, shift"},
	Subs:    {"subs", 0x6b000000, wide, "Rd, Rn, Rm, shift"},
	AddImm:  {"add", 0x11000000, wide, "Rd, Rn, arithmetic"},
	AddsImm: {"adds", 0x31000000, wide, "Rd, Rn, arithmetic"},
	SubImm:  {"sub", 0x51000000, wide, "Rd, Rn, arithmetic"},
	SubsImm: {"subs", 0x71000000, wide, "Rd, Rn, arithmetic"},
	AddExt:  {"add", 0x0b200000, wide, "Rd, Rn, Wm, extend"},
	SubExt:  {"sub", 0x4b200000, wide, "Rd, Rn, Wm, extend"},
	SubsExt: {"subs", 0x6b200000, wide, "Rd, Rn, Wm, extend"},
	And:     {"and", 0x0a000000, wide, "Rd, Rn, Rm, shift"},
	Ands:    {"ands", 0x6a000000, wide, "Rd, Rn, Rm, shift"},
	Orr:     {"orr", 0x2a000000, wide, "Rd, Rn, Rm, shift"},
	Eor:     {"eor", 0x4a000000, wide, "Rd, Rn, Rm, shift"},
	Bic:     {"bic", 0x0a200000, wide, "Rd, Rn, Rm, shift"},
	Orn:     {"orn", 0x2a200000, wide, "Rd, Rn, Rm, shift"},
	Eon:     {"eon", 0x4a200000, wide, "Rd, Rn, Rm, shift"},
	AndImm:  {"and", 0x12000000, wide, "Rd, Rn, logical"},
	AndsImm: {"ands", 0x72000000, wide, "Rd, Rn, logical"},
	OrrImm:  {"orr", 0x32000000, wide, "Rd, Rn, logical"},
	EorImm:  {"eor", 0x52000000, wide, "Rd, Rn, logical"},
	Movn:    {"movn", 0x12800000, wide, "Rd, halfword"},
	Movz:    {"movz", 0x52800000, wide, "Rd, halfword"},
	Movk:    {"movk", 0x72800000, wide, "Rd, halfword"},
	Sbfm:    {"sbfm", 0x13000000, wideField, "Rd, Rn, bitfield"},
	Bfm:     {"bfm", 0x33000000, wideField, "Rd, Rn, bitfield"},
	Ubfm:    {"ubfm", 0x53000000, wideField, "Rd, Rn, bitfield"},
	Extr:    {"extr", 0x13800000, wideField, "Rd, Rn, Rm, lowest"},
	Lslv:    {"lslv", 0x1ac02000, wide, "Rd, Rn, Rm"},
	Lsrv:    {"lsrv", 0x1ac02400, wide, "Rd, Rn, Rm"},
	Asrv:    {"asrv", 0x1ac02800, wide, "Rd, Rn, Rm"},
	Rorv:    {"rorv", 0x1ac02c00, wide, "Rd, Rn, Rm"},
	Udiv:    {"udiv", 0x1ac00800, wide, "Rd, Rn, Rm"},
	Sdiv:    {"sdiv", 0x1ac00c00, wide, "Rd, Rn, Rm"},
	Madd:    {"madd", 0x1b000000, wide, "Rd, Rn, Rm, Ra"},
	Msub:    {"msub", 0x1b008000, wide, "Rd, Rn, Rm, Ra"},
	Smaddl:  {"smaddl", 0x9b200000, fixed, "Xd, Wn, Wm, Xa"},
	Smsubl:  {"smsubl", 0x9b208000, fixed, "Xd, Wn, Wm, Xa"},
	Smulh:   {"smulh", 0x9b407c00, fixed, "Xd, Xn, Xm"},
	Umulh:   {"umulh", 0x9bc07c00, fixed, "Xd, Xn, Xm"},
	Rbit:    {"rbit", 0x5ac00000, wide, "Rd, Rn"},
	Clz:     {"clz", 0x5ac01000, wide, "Rd, Rn"},
	RevW:    {"rev", 0x5ac00800, fixed, "Wd, Wn"},
	RevX:    {"rev", 0xdac00c00, fixed, "Xd, Xn"},
	Csel:    {"csel", 0x1a800000, wide, "Rd, Rn, Rm, cond"},
	Csinc:   {"csinc", 0x1a800400, wide, "Rd, Rn, Rm, cond"},
	Csinv:   {"csinv", 0x5a800000, wide, "Rd, Rn, Rm, cond"},
	Csneg:   {"csneg", 0x5a800400, wide, "Rd, Rn, Rm, cond"},
	Ccmp:    {"ccmp", 0x7a400000, wide, "Rn, Rm, otherwise, cond"},
	CcmpImm: {"ccmp", 0x7a400800, wide, "Rn, small, otherwise, cond"},
	CcmnImm: {"ccmn", 0x3a400800, wide, "Rn, small, otherwise, cond"},

	B:                 {"b", 0x14000000, fixed, "here"},
	Bl:                {"bl", 0x94000000, fixed, "here"},
	Br:                {"br", 0xd61f0000, fixed, "Xn"},
	Blr:               {"blr", 0xd63f0000, fixed, "Xn"},
	Ret:               {"ret", 0xd65f03c0, fixed, ""},
	Adr:               {"adr", 0x10000000, fixed, "Xd, here"},
	Adrp:              {"adrp", 0x90000000, fixed, "Xd, here"},
	Nop:               {"nop", 0xd503201f, fixed, ""},
	Udf:               {"udf", 0x00000000, fixed, "here"},
	Dmb:               {"dmb", 0xd5033bbf, fixed, "ish"},
	ReadThreadPointer: {"mrs", 0xd53bd040, fixed, "Xd, tpidr_el0"},

	Fadd:          {"fadd", 0x1e202800, precise, "Fd, Fn, Fm"},
	Fsub:          {"fsub", 0x1e203800, precise, "Fd, Fn, Fm"},
	Fmul:          {"fmul", 0x1e200800, precise, "Fd, Fn, Fm"},
	Fdiv:          {"fdiv", 0x1e201800, precise, "Fd, Fn, Fm"},
	Fmax:          {"fmax", 0x1e204800, precise, "Fd, Fn, Fm"},
	Fmin:          {"fmin", 0x1e205800, precise, "Fd, Fn, Fm"},
	Fabs:          {"fabs", 0x1e20c000, precise, "Fd, Fn"},
	Fneg:          {"fneg", 0x1e214000, precise, "Fd, Fn"},
	Fsqrt:         {"fsqrt", 0x1e21c000, precise, "Fd, Fn"},
	Frintn:        {"frintn", 0x1e244000, precise, "Fd, Fn"},
	Frintp:        {"frintp", 0x1e24c000, precise, "Fd, Fn"},
	Frintm:        {"frintm", 0x1e254000, precise, "Fd, Fn"},
	Frintz:        {"frintz", 0x1e25c000, precise, "Fd, Fn"},
	Fcmp:          {"fcmp", 0x1e202000, precise, "Fn, Fm"},
	FcmpZero:      {"fcmp", 0x1e202008, precise, "Fn, #0.0"},
	Fcsel:         {"fcsel", 0x1e200c00, precise, "Fd, Fn, Fm, cond"},
	FmovImm:       {"fmov", 0x1e201000, precise, "Fd, float"},
	Promote:       {"fcvt", 0x1e22c000, fixed, "Dd, Sn"},
	Demote:        {"fcvt", 0x1e624000, fixed, "Sd, Dn"},
	FmovToVector:  {"fmov", 0x1e270000, wideField, "Fd, Rn"},
	FmovToGeneral: {"fmov", 0x1e260000, wideField, "Rd, Fn"},
	Scvtf:         {"scvtf", 0x1e220000, wide, "Pd, Rn"},
	Ucvtf:         {"ucvtf", 0x1e230000, wide, "Pd, Rn"},
	Fcvtzs:        {"fcvtzs", 0x1e380000, wide, "Rd, Pn"},
	Fcvtzu:        {"fcvtzu", 0x1e390000, wide, "Rd, Pn"},

	Vand: {"and", 0x4e201c00, fixed, "Bd, Bn, Bm"},
	Vbic: {"bic", 0x4e601c00, fixed, "Bd, Bn, Bm"},
	Vorr: {"orr", 0x4ea01c00, fixed, "Bd, Bn, Bm"},
	Vorn: {"orn", 0x4ee01c00, fixed, "Bd, Bn, Bm"},
	Veor: {"eor", 0x6e201c00, fixed, "Bd, Bn, Bm"},
	Vbsl: {"bsl", 0x6e601c00, fixed, "Bd, Bn, Bm"},
	Vbit: {"bit", 0x6ea01c00, fixed, "Bd, Bn, Bm"},
	Vnot: {"not", 0x6e205800, fixed, "Bd, Bn"},
	Vcnt: {"cnt", 0x4e205800, fixed, "Bd, Bn"},

	Vadd:      {"add", 0x4e208400, lanes, "Vd, Vn, Vm"},
	Vsub:      {"sub", 0x6e208400, lanes, "Vd, Vn, Vm"},
	Vmul:      {"mul", 0x4e209c00, narrowLanes, "Vd, Vn, Vm"},
	Vmla:      {"mla", 0x4e209400, narrowLanes, "Vd, Vn, Vm"},
	Vmls:      {"mls", 0x6e209400, narrowLanes, "Vd, Vn, Vm"},
	Vcmeq:     {"cmeq", 0x6e208c00, lanes, "Vd, Vn, Vm"},
	Vcmgt:     {"cmgt", 0x4e203400, lanes, "Vd, Vn, Vm"},
	Vcmge:     {"cmge", 0x4e203c00, lanes, "Vd, Vn, Vm"},
	Vcmhi:     {"cmhi", 0x6e203400, lanes, "Vd, Vn, Vm"},
	Vcmhs:     {"cmhs", 0x6e203c00, lanes, "Vd, Vn, Vm"},
	VcmeqZero: {"cmeq", 0x4e209800, lanes, "Vd, Vn, #0"},
	VcmltZero: {"cmlt", 0x4e20a800, lanes, "Vd, Vn, #0"},
	Vsmax:     {"smax", 0x4e206400, narrowLanes, "Vd, Vn, Vm"},
	Vsmin:     {"smin", 0x4e206c00, narrowLanes, "Vd, Vn, Vm"},
	Vumax:     {"umax", 0x6e206400, narrowLanes, "Vd, Vn, Vm"},
	Vumin:     {"umin", 0x6e206c00, narrowLanes, "Vd, Vn, Vm"},
	Vsqadd:    {"sqadd", 0x4e200c00, lanes, "Vd, Vn, Vm"},
	Vuqadd:    {"uqadd", 0x6e200c00, lanes, "Vd, Vn, Vm"},
	Vsqsub:    {"sqsub", 0x4e202c00, lanes, "Vd, Vn, Vm"},
	Vuqsub:    {"uqsub", 0x6e202c00, lanes, "Vd, Vn, Vm"},
	Vurhadd:   {"urhadd", 0x6e201400, narrowLanes, "Vd, Vn, Vm"},
	Vsqrdmulh: {"sqrdmulh", 0x6e60b400, fixed, "Id, In, Im"},
	Vsshl:     {"sshl", 0x4e204400, lanes, "Vd, Vn, Vm"},
	Vushl:     {"ushl", 0x6e204400, lanes, "Vd, Vn, Vm"},
	Vaddp:     {"addp", 0x4e20bc00, lanes, "Vd, Vn, Vm"},
	Vumaxp:    {"umaxp", 0x6e20a400, narrowLanes, "Vd, Vn, Vm"},
	Vabs:      {"abs", 0x4e20b800, lanes, "Vd, Vn"},
	Vneg:      {"neg", 0x6e20b800, lanes, "Vd, Vn"},
	Vaddv:     {"addv", 0x4e31b800, narrowLanes, "Fd, Vn"},
	Vsaddlp:   {"saddlp", 0x4e202800, narrowLanes, "Ld, Vn"},
	Vuaddlp:   {"uaddlp", 0x6e202800, narrowLanes, "Ld, Vn"},
	Vsadalp:   {"sadalp", 0x4e206800, narrowLanes, "Ld, Vn"},
	Vuadalp:   {"uadalp", 0x6e206800, narrowLanes, "Ld, Vn"},
	Vsmull:    {"smull", 0x0e20c000, narrowLanes, "Ld, Hn, Hm"},
	Vsmull2:   {"smull2", 0x4e20c000, narrowLanes, "Ld, Vn, Vm"},
	Vumull:    {"umull", 0x2e20c000, narrowLanes, "Ld, Hn, Hm"},
	Vumull2:   {"umull2", 0x6e20c000, narrowLanes, "Ld, Vn, Vm"},
	Vsmlal:    {"smlal", 0x0e208000, narrowLanes, "Ld, Hn, Hm"},
	Vsmlal2:   {"smlal2", 0x4e208000, narrowLanes, "Ld, Vn, Vm"},
	Vumlal:    {"umlal", 0x2e208000, narrowLanes, "Ld, Hn, Hm"},
	Vumlal2:   {"umlal2", 0x6e208000, narrowLanes, "Ld, Vn, Vm"},
	Vxtn:      {"xtn", 0x0e212800, narrowLanes, "Hd, Ln"},
	Vsqxtn:    {"sqxtn", 0x0e214800, narrowLanes, "Hd, Ln"},
	Vsqxtn2:   {"sqxtn2", 0x4e214800, narrowLanes, "Vd, Ln"},
	Vsqxtun:   {"sqxtun", 0x2e212800, narrowLanes, "Hd, Ln"},
	Vsqxtun2:  {"sqxtun2", 0x6e212800, narrowLanes, "Vd, Ln"},
	Vuqxtn:    {"uqxtn", 0x2e214800, narrowLanes, "Hd, Ln"},
	Vshl:      {"shl", 0x4f005400, shifting, "Vd, Vn, left"},
	Vsshr:     {"sshr", 0x4f000400, shifting, "Vd, Vn, right"},
	Vushr:     {"ushr", 0x6f000400, shifting, "Vd, Vn, right"},
	Vssra:     {"ssra", 0x4f001400, shifting, "Vd, Vn, right"},
	Vusra:     {"usra", 0x6f001400, shifting, "Vd, Vn, right"},
	Vsshll:    {"sshll", 0x0f00a400, shifting, "Ld, Hn, #0"},
	Vsshll2:   {"sshll2", 0x4f00a400, shifting, "Ld, Vn, #0"},
	Vushll:    {"ushll", 0x2f00a400, shifting, "Ld, Hn, #0"},
	Vushll2:   {"ushll2", 0x6f00a400, shifting, "Ld, Vn, #0"},

	Vfadd:   {"fadd", 0x4e20d400, precise, "Vd, Vn, Vm"},
	Vfsub:   {"fsub", 0x4ea0d400, precise, "Vd, Vn, Vm"},
	Vfmul:   {"fmul", 0x6e20dc00, precise, "Vd, Vn, Vm"},
	Vfdiv:   {"fdiv", 0x6e20fc00, precise, "Vd, Vn, Vm"},
	Vfmax:   {"fmax", 0x4e20f400, precise, "Vd, Vn, Vm"},
	Vfmin:   {"fmin", 0x4ea0f400, precise, "Vd, Vn, Vm"},
	Vfmla:   {"fmla", 0x4e20cc00, precise, "Vd, Vn, Vm"},
	Vfmls:   {"fmls", 0x4ea0cc00, precise, "Vd, Vn, Vm"},
	Vfcmeq:  {"fcmeq", 0x4e20e400, precise, "Vd, Vn, Vm"},
	Vfcmge:  {"fcmge", 0x6e20e400, precise, "Vd, Vn, Vm"},
	Vfcmgt:  {"fcmgt", 0x6ea0e400, precise, "Vd, Vn, Vm"},
	Vfabs:   {"fabs", 0x4ea0f800, precise, "Vd, Vn"},
	Vfneg:   {"fneg", 0x6ea0f800, precise, "Vd, Vn"},
	Vfsqrt:  {"fsqrt", 0x6ea1f800, precise, "Vd, Vn"},
	Vfrintn: {"frintn", 0x4e218800, precise, "Vd, Vn"},
	Vfrintm: {"frintm", 0x4e219800, precise, "Vd, Vn"},
	Vfrintp: {"frintp", 0x4ea18800, precise, "Vd, Vn"},
	Vfrintz: {"frintz", 0x4ea19800, precise, "Vd, Vn"},
	Vfcvtzs: {"fcvtzs", 0x4ea1b800, precise, "Vd, Vn"},
	Vfcvtzu: {"fcvtzu", 0x6ea1b800, precise, "Vd, Vn"},
	Vscvtf:  {"scvtf", 0x4e21d800, precise, "Vd, Vn"},
	Vucvtf:  {"ucvtf", 0x6e21d800, precise, "Vd, Vn"},
	Vfcvtn:  {"fcvtn", 0x0e616800, fixed, "Hd, Ln"},
	Vfcvtl:  {"fcvtl", 0x0e617800, fixed, "Ld, Hn"},

	Vuzp1:      {"uzp1", 0x4e001800, lanes, "Vd, Vn, Vm"},
	Vuzp2:      {"uzp2", 0x4e005800, lanes, "Vd, Vn, Vm"},
	Vtrn1:      {"trn1", 0x4e002800, lanes, "Vd, Vn, Vm"},
	Vtrn2:      {"trn2", 0x4e006800, lanes, "Vd, Vn, Vm"},
	Vzip1:      {"zip1", 0x4e003800, lanes, "Vd, Vn, Vm"},
	Vzip2:      {"zip2", 0x4e007800, lanes, "Vd, Vn, Vm"},
	Vrev64:     {"rev64", 0x4e200800, narrowLanes, "Vd, Vn"},
	Vrev32:     {"rev32", 0x6e200800, tinyLanes, "Vd, Vn"},
	Vrev16:     {"rev16", 0x4e201800, fixed, "Bd, Bn"},
	Vext:       {"ext", 0x6e000000, fixed, "Bd, Bn, Bm, start"},
	Vtbl:       {"tbl", 0x4e000000, fixed, "Bd, {Bn}, Bm"},
	Vtbx:       {"tbx", 0x4e001000, fixed, "Bd, {Bn}, Bm"},
	Vdup:       {"dup", 0x4e000c00, oneLane, "Vd, Rn"},
	VdupLane:   {"dup", 0x4e000400, oneLane, "Vd, En"},
	VdupScalar: {"dup", 0x5e000400, oneLane, "Fd, En"},
	Vins:       {"ins", 0x4e001c00, oneLane, "Ed, Rn"},
	VinsLane:   {"ins", 0x6e000400, oneLane, "Ed, On"},
	Vumov:      {"umov", 0x0e003c00, oneLaneOut, "Rd, En"},
	Vsmov:      {"smov", 0x0e002c00, oneTinyLane, "Wd, En"},

	Ldr:   {"ldr*", 0x39400000, accessing, "Rd, address"},
	LdrsW: {"ldrs*", 0x39c00000, accessingTiny, "Wd, address"},
	LdrsX: {"ldrs*", 0x39800000, accessingNarrow, "Xd, address"},
	LdrV:  {"ldr", 0x3d400000, accessingVector, "Fd, address"},
	Str:   {"str*", 0x39000000, accessing, "Rd, address"},
	StrV:  {"str", 0x3d000000, accessingVector, "Fd, address"},

	Ldp:  {"ldp", 0x29400000, wide, "Rd, Ra, pair"},
	Stp:  {"stp", 0x29000000, wide, "Rd, Ra, pair"},
	LdpV: {"ldp", 0x2d400000, pairing, "Fd, Fa, pair"},
	StpV: {"stp", 0x2d000000, pairing, "Fd, Fa, pair"},

	Ld1r:  {"ld1r", 0x4d40c000, repeating, "{Vd}, [Xn]"},
	Ld1:   {"ld1", 0x0d400000, accessingLane, "Td, [Xn]"},
	St1:   {"st1", 0x0d000000, accessingLane, "Td, [Xn]"},
	Ldar:  {"ldar*", 0x08dffc00, accessing, "Rd, [Xn]"},
	Stlr:  {"stlr*", 0x089ffc00, accessing, "Rd, [Xn]"},
	Ldaxr: {"ldaxr*", 0x085ffc00, accessing, "Rd, [Xn]"},
	Stlxr: {"stlxr*", 0x0800fc00, accessing, "Wm, Rd, [Xn]"},

	Ldaddal: {"ldaddal*", 0x38e00000, accessing, "Rm, Rd, [Xn]"},
	Ldclral: {"ldclral*", 0x38e01000, accessing, "Rm, Rd, [Xn]"},
	Ldeoral: {"ldeoral*", 0x38e02000, accessing, "Rm, Rd, [Xn]"},
	Ldsetal: {"ldsetal*", 0x38e03000, accessing, "Rm, Rd, [Xn]"},
	Swpal:   {"swpal*", 0x38e08000, accessing, "Rm, Rd, [Xn]"},
	Casal:   {"casal*", 0x08e0fc00, accessing, "Rm, Rd, [Xn]"},
}
