package ir

// OpInfo is one row of the table of operations.
type OpInfo struct {
	Name       string
	Arity      int8 // the number of operands, or List
	Flags      Flags
	Immediates Immediates
}

// List is the Arity of an operation that takes any number of operands.
const List = -1

// Flags are the properties of an operation.
type Flags uint16

// The properties.
const (
	// Regular operations mean what the wasm instruction "Shape.Name" means.
	Regular Flags = 1 << iota
	Commutative
	Pinned // belongs to its block, though it has no effect
	Reads
	Writes
	Traps
	Safepoint // the collector may run, and move what references point to
	IsCall
	Terminator

	Allocates = Safepoint | Traps
	Calls     = IsCall | Reads | Writes | Traps | Safepoint
	// Kept are the properties that keep an instruction whose value is unused.
	Kept = Writes | Traps | Terminator
)

// Immediates says what an instruction's Aux and Imm hold.
type Immediates uint8

// The kinds of immediates.
const (
	ImmNone   Immediates = iota
	ImmConst             // Imm is a constant
	ImmIndex             // Imm is a lane, or the number of a parameter or result
	ImmAccess            // Aux is a Space and Imm an offset
	ImmAux               // Aux is a number
	ImmBoth              // Aux and Imm are numbers
	ImmType              // Imm is a wasm.ValType
	ImmTrap              // Aux is a trap.Code
)

// Info returns op's row of the table.
func (op Op) Info() *OpInfo { return &ops[op] }

// Has reports whether op has any of the given properties.
func (op Op) Has(flags Flags) bool { return ops[op].Flags&flags != 0 }

func (op Op) String() string { return ops[op].Name }

var ops = [NumOps]OpInfo{
	Invalid: {"invalid", 0, 0, ImmNone},
	Const:   {"const", 0, 0, ImmConst},
	Param:   {"param", 0, Pinned, ImmIndex},
	Phi:     {"phi", List, Pinned, ImmNone},
	Result:  {"result", 1, Pinned, ImmIndex},
	Caught:  {"caught", 0, Pinned, ImmNone},
	Alias:   {"alias", 1, 0, ImmNone},
	Select:  {"select", 3, 0, ImmNone},

	Eq:  {"eq", 2, Regular | Commutative, ImmNone},
	Ne:  {"ne", 2, Regular | Commutative, ImmNone},
	LtS: {"lt_s", 2, Regular, ImmNone},
	LtU: {"lt_u", 2, Regular, ImmNone},
	GtS: {"gt_s", 2, Regular, ImmNone},
	GtU: {"gt_u", 2, Regular, ImmNone},
	LeS: {"le_s", 2, Regular, ImmNone},
	LeU: {"le_u", 2, Regular, ImmNone},
	GeS: {"ge_s", 2, Regular, ImmNone},
	GeU: {"ge_u", 2, Regular, ImmNone},
	Lt:  {"lt", 2, Regular, ImmNone},
	Gt:  {"gt", 2, Regular, ImmNone},
	Le:  {"le", 2, Regular, ImmNone},
	Ge:  {"ge", 2, Regular, ImmNone},

	Add:      {"add", 2, Regular | Commutative, ImmNone},
	Mul:      {"mul", 2, Regular | Commutative, ImmNone},
	And:      {"and", 2, Regular | Commutative, ImmNone},
	Or:       {"or", 2, Regular | Commutative, ImmNone},
	Xor:      {"xor", 2, Regular | Commutative, ImmNone},
	Sub:      {"sub", 2, Regular, ImmNone},
	Shl:      {"shl", 2, Regular, ImmNone},
	ShrS:     {"shr_s", 2, Regular, ImmNone},
	ShrU:     {"shr_u", 2, Regular, ImmNone},
	Rotl:     {"rotl", 2, Regular, ImmNone},
	Rotr:     {"rotr", 2, Regular, ImmNone},
	Div:      {"div", 2, Regular, ImmNone},
	Min:      {"min", 2, Regular, ImmNone},
	Max:      {"max", 2, Regular, ImmNone},
	Copysign: {"copysign", 2, Regular, ImmNone},
	DivS:     {"div_s", 2, Regular | Traps, ImmNone},
	DivU:     {"div_u", 2, Regular | Traps, ImmNone},
	RemS:     {"rem_s", 2, Regular | Traps, ImmNone},
	RemU:     {"rem_u", 2, Regular | Traps, ImmNone},
	Clz:      {"clz", 1, Regular, ImmNone},
	Ctz:      {"ctz", 1, Regular, ImmNone},
	Popcnt:   {"popcnt", 1, Regular, ImmNone},
	Abs:      {"abs", 1, Regular, ImmNone},
	Neg:      {"neg", 1, Regular, ImmNone},
	Ceil:     {"ceil", 1, Regular, ImmNone},
	Floor:    {"floor", 1, Regular, ImmNone},
	Trunc:    {"trunc", 1, Regular, ImmNone},
	Nearest:  {"nearest", 1, Regular, ImmNone},
	Sqrt:     {"sqrt", 1, Regular, ImmNone},
	MulHighS: {"mul_high_s", 2, Commutative, ImmNone},
	MulHighU: {"mul_high_u", 2, Commutative, ImmNone},
	ByteSwap: {"byte_swap", 1, 0, ImmNone},

	WrapI64:      {"wrap_i64", 1, Regular, ImmNone},
	ExtendI32S:   {"extend_i32_s", 1, Regular, ImmNone},
	ExtendI32U:   {"extend_i32_u", 1, Regular, ImmNone},
	Extend8S:     {"extend8_s", 1, Regular, ImmNone},
	Extend16S:    {"extend16_s", 1, Regular, ImmNone},
	Extend32S:    {"extend32_s", 1, Regular, ImmNone},
	TruncF32S:    {"trunc_f32_s", 1, Regular | Traps, ImmNone},
	TruncF32U:    {"trunc_f32_u", 1, Regular | Traps, ImmNone},
	TruncF64S:    {"trunc_f64_s", 1, Regular | Traps, ImmNone},
	TruncF64U:    {"trunc_f64_u", 1, Regular | Traps, ImmNone},
	TruncSatF32S: {"trunc_sat_f32_s", 1, Regular, ImmNone},
	TruncSatF32U: {"trunc_sat_f32_u", 1, Regular, ImmNone},
	TruncSatF64S: {"trunc_sat_f64_s", 1, Regular, ImmNone},
	TruncSatF64U: {"trunc_sat_f64_u", 1, Regular, ImmNone},
	ConvertI32S:  {"convert_i32_s", 1, Regular, ImmNone},
	ConvertI32U:  {"convert_i32_u", 1, Regular, ImmNone},
	ConvertI64S:  {"convert_i64_s", 1, Regular, ImmNone},
	ConvertI64U:  {"convert_i64_u", 1, Regular, ImmNone},
	DemoteF64:    {"demote_f64", 1, Regular, ImmNone},
	PromoteF32:   {"promote_f32", 1, Regular, ImmNone},
	Reinterpret:  {"reinterpret", 1, Regular, ImmNone},

	Shuffle:           {"shuffle", 3, Regular, ImmNone},
	ExtractLane:       {"extract_lane", 1, Regular, ImmIndex},
	ExtractLaneS:      {"extract_lane_s", 1, Regular, ImmIndex},
	ExtractLaneU:      {"extract_lane_u", 1, Regular, ImmIndex},
	ReplaceLane:       {"replace_lane", 2, Regular, ImmIndex},
	Splat:             {"splat", 1, Regular, ImmNone},
	Not:               {"not", 1, Regular, ImmNone},
	AnyTrue:           {"any_true", 1, Regular, ImmNone},
	AllTrue:           {"all_true", 1, Regular, ImmNone},
	Bitmask:           {"bitmask", 1, Regular, ImmNone},
	ExtaddPairwiseS:   {"extadd_pairwise_s", 1, Regular, ImmNone},
	ExtaddPairwiseU:   {"extadd_pairwise_u", 1, Regular, ImmNone},
	ExtendLowS:        {"extend_low_s", 1, Regular, ImmNone},
	ExtendLowU:        {"extend_low_u", 1, Regular, ImmNone},
	ExtendHighS:       {"extend_high_s", 1, Regular, ImmNone},
	ExtendHighU:       {"extend_high_u", 1, Regular, ImmNone},
	TruncSatS:         {"trunc_sat_s", 1, Regular, ImmNone},
	TruncSatU:         {"trunc_sat_u", 1, Regular, ImmNone},
	TruncSatSZero:     {"trunc_sat_s_zero", 1, Regular, ImmNone},
	TruncSatUZero:     {"trunc_sat_u_zero", 1, Regular, ImmNone},
	ConvertS:          {"convert_s", 1, Regular, ImmNone},
	ConvertU:          {"convert_u", 1, Regular, ImmNone},
	ConvertLowS:       {"convert_low_s", 1, Regular, ImmNone},
	ConvertLowU:       {"convert_low_u", 1, Regular, ImmNone},
	DemoteZero:        {"demote_zero", 1, Regular, ImmNone},
	PromoteLow:        {"promote_low", 1, Regular, ImmNone},
	AddSatS:           {"add_sat_s", 2, Regular | Commutative, ImmNone},
	AddSatU:           {"add_sat_u", 2, Regular | Commutative, ImmNone},
	MinS:              {"min_s", 2, Regular | Commutative, ImmNone},
	MinU:              {"min_u", 2, Regular | Commutative, ImmNone},
	MaxS:              {"max_s", 2, Regular | Commutative, ImmNone},
	MaxU:              {"max_u", 2, Regular | Commutative, ImmNone},
	AvgrU:             {"avgr_u", 2, Regular | Commutative, ImmNone},
	Q15mulrSatS:       {"q15mulr_sat_s", 2, Regular | Commutative, ImmNone},
	ExtmulLowS:        {"extmul_low_s", 2, Regular | Commutative, ImmNone},
	ExtmulLowU:        {"extmul_low_u", 2, Regular | Commutative, ImmNone},
	ExtmulHighS:       {"extmul_high_s", 2, Regular | Commutative, ImmNone},
	ExtmulHighU:       {"extmul_high_u", 2, Regular | Commutative, ImmNone},
	DotS:              {"dot_s", 2, Regular | Commutative, ImmNone},
	Swizzle:           {"swizzle", 2, Regular, ImmNone},
	Andnot:            {"andnot", 2, Regular, ImmNone},
	NarrowS:           {"narrow_s", 2, Regular, ImmNone},
	NarrowU:           {"narrow_u", 2, Regular, ImmNone},
	SubSatS:           {"sub_sat_s", 2, Regular, ImmNone},
	SubSatU:           {"sub_sat_u", 2, Regular, ImmNone},
	Pmin:              {"pmin", 2, Regular, ImmNone},
	Pmax:              {"pmax", 2, Regular, ImmNone},
	Bitselect:         {"bitselect", 3, Regular, ImmNone},
	RelaxedTruncS:     {"relaxed_trunc_s", 1, Regular, ImmNone},
	RelaxedTruncU:     {"relaxed_trunc_u", 1, Regular, ImmNone},
	RelaxedTruncSZero: {"relaxed_trunc_s_zero", 1, Regular, ImmNone},
	RelaxedTruncUZero: {"relaxed_trunc_u_zero", 1, Regular, ImmNone},
	RelaxedSwizzle:    {"relaxed_swizzle", 2, Regular, ImmNone},
	RelaxedMin:        {"relaxed_min", 2, Regular, ImmNone},
	RelaxedMax:        {"relaxed_max", 2, Regular, ImmNone},
	RelaxedQ15mulrS:   {"relaxed_q15mulr_s", 2, Regular, ImmNone},
	RelaxedDotS:       {"relaxed_dot_s", 2, Regular, ImmNone},
	RelaxedMadd:       {"relaxed_madd", 3, Regular, ImmNone},
	RelaxedNmadd:      {"relaxed_nmadd", 3, Regular, ImmNone},
	RelaxedLaneselect: {"relaxed_laneselect", 3, Regular, ImmNone},
	RelaxedDotAddS:    {"relaxed_dot_add_s", 3, Regular, ImmNone},

	Load:          {"load", 1, Reads | Traps, ImmAccess},
	LoadS:         {"load_s", 1, Reads | Traps, ImmAccess},
	Store:         {"store", 2, Writes | Traps, ImmAccess},
	AtomicLoad:    {"atomic.load", 1, Reads | Writes | Traps, ImmAccess},
	AtomicStore:   {"atomic.store", 2, Reads | Writes | Traps, ImmAccess},
	AtomicAdd:     {"atomic.add", 2, Reads | Writes | Traps, ImmAccess},
	AtomicSub:     {"atomic.sub", 2, Reads | Writes | Traps, ImmAccess},
	AtomicAnd:     {"atomic.and", 2, Reads | Writes | Traps, ImmAccess},
	AtomicOr:      {"atomic.or", 2, Reads | Writes | Traps, ImmAccess},
	AtomicXor:     {"atomic.xor", 2, Reads | Writes | Traps, ImmAccess},
	AtomicXchg:    {"atomic.xchg", 2, Reads | Writes | Traps, ImmAccess},
	AtomicCmpxchg: {"atomic.cmpxchg", 3, Reads | Writes | Traps, ImmAccess},
	AtomicWait:    {"atomic.wait", 3, Reads | Writes | Traps, ImmAccess},
	AtomicNotify:  {"atomic.notify", 2, Reads | Writes | Traps, ImmAccess},
	AtomicFence:   {"atomic.fence", 0, Reads | Writes, ImmNone},

	GlobalGet:        {"global.get", 0, Reads, ImmAux},
	GlobalSet:        {"global.set", 1, Writes, ImmAux},
	MemorySize:       {"memory.size", 0, Reads | Writes, ImmAux},
	MemoryGrow:       {"memory.grow", 1, Reads | Writes, ImmAux},
	MemoryFill:       {"memory.fill", 3, Writes | Traps, ImmAux},
	MemoryCopy:       {"memory.copy", 3, Reads | Writes | Traps, ImmBoth},
	MemoryInit:       {"memory.init", 3, Reads | Writes | Traps, ImmBoth},
	DataDrop:         {"data.drop", 0, Writes, ImmAux},
	TableGet:         {"table.get", 1, Reads | Traps, ImmAux},
	TableSet:         {"table.set", 2, Writes | Traps, ImmAux},
	TableSize:        {"table.size", 0, Reads, ImmAux},
	TableGrow:        {"table.grow", 2, Reads | Writes, ImmAux},
	TableFill:        {"table.fill", 3, Writes | Traps, ImmAux},
	TableCopy:        {"table.copy", 3, Reads | Writes | Traps, ImmBoth},
	TableInit:        {"table.init", 3, Reads | Writes | Traps, ImmBoth},
	ElemDrop:         {"elem.drop", 0, Writes, ImmAux},
	RefNull:          {"ref.null", 0, 0, ImmType},
	RefFunc:          {"ref.func", 0, 0, ImmAux},
	RefIsNull:        {"ref.is_null", 1, 0, ImmNone},
	RefEq:            {"ref.eq", 2, Commutative, ImmNone},
	RefAsNonNull:     {"ref.as_non_null", 1, Traps, ImmNone},
	RefTest:          {"ref.test", 1, 0, ImmType},
	RefCast:          {"ref.cast", 1, Traps, ImmType},
	RefI31:           {"ref.i31", 1, 0, ImmNone},
	I31GetS:          {"i31.get_s", 1, Traps, ImmNone},
	I31GetU:          {"i31.get_u", 1, Traps, ImmNone},
	AnyConvertExtern: {"any.convert_extern", 1, 0, ImmNone},
	ExternConvertAny: {"extern.convert_any", 1, 0, ImmNone},
	StructNew:        {"struct.new", List, Allocates, ImmAux},
	StructNewDefault: {"struct.new_default", 0, Allocates, ImmAux},
	StructGet:        {"struct.get", 1, Reads | Traps, ImmBoth},
	StructGetS:       {"struct.get_s", 1, Reads | Traps, ImmBoth},
	StructGetU:       {"struct.get_u", 1, Reads | Traps, ImmBoth},
	StructSet:        {"struct.set", 2, Writes | Traps, ImmBoth},
	ArrayNew:         {"array.new", 2, Allocates, ImmAux},
	ArrayNewDefault:  {"array.new_default", 1, Allocates, ImmAux},
	ArrayNewFixed:    {"array.new_fixed", List, Allocates, ImmAux},
	ArrayNewData:     {"array.new_data", 2, Allocates | Reads, ImmBoth},
	ArrayNewElem:     {"array.new_elem", 2, Allocates | Reads, ImmBoth},
	ArrayGet:         {"array.get", 2, Reads | Traps, ImmAux},
	ArrayGetS:        {"array.get_s", 2, Reads | Traps, ImmAux},
	ArrayGetU:        {"array.get_u", 2, Reads | Traps, ImmAux},
	ArraySet:         {"array.set", 3, Writes | Traps, ImmAux},
	ArrayLen:         {"array.len", 1, Traps, ImmNone},
	ArrayFill:        {"array.fill", List, Writes | Traps, ImmAux},
	ArrayCopy:        {"array.copy", List, Reads | Writes | Traps, ImmBoth},
	ArrayInitData:    {"array.init_data", List, Reads | Writes | Traps, ImmBoth},
	ArrayInitElem:    {"array.init_elem", List, Reads | Writes | Traps, ImmBoth},
	RefRefine:        {"ref.refine", 1, Pinned, ImmType},

	FuelClaim: {"fuel.claim", 0, Reads | Writes, ImmNone},
	FuelGet:   {"fuel.get", 0, Reads, ImmNone},
	FuelSet:   {"fuel.set", 1, Writes | Traps, ImmNone},

	ExnNew: {"exn.new", List, Allocates, ImmAux},
	ExnIs:  {"exn.is", 1, Pinned, ImmAux},
	ExnGet: {"exn.get", 1, Pinned, ImmBoth},

	Call:         {"call", List, Calls, ImmAux},
	CallIndirect: {"call_indirect", List, Calls, ImmBoth},
	CallRef:      {"call_ref", List, Calls, ImmAux},
	CallRecord:   {"call_record", List, Calls, ImmNone},
	CallAddress:  {"call_address", List, Calls, ImmNone},
	CallRuntime:  {"call_runtime", List, Calls, ImmAux},

	StackSlot:    {"stack.slot", 0, Pinned, ImmBoth},
	StackAlloc:   {"stack.alloc", 1, Reads | Writes | Traps, ImmAux},
	StackSave:    {"stack.save", 0, Reads | Writes, ImmNone},
	StackRestore: {"stack.restore", 1, Writes, ImmNone},
	StackFrame:   {"stack.frame", 0, Pinned, ImmNone},

	StackMap:   {"stack_map", List, Reads | Writes, ImmIndex},
	KeepAlive:  {"keep_alive", 1, Writes, ImmNone},
	RefAddress: {"ref.address", 1, Pinned, ImmNone},

	ThreadPointer: {"thread_pointer", 0, Pinned, ImmNone},

	PtrSize:    {"ptr.size", 0, 0, ImmNone},
	WrapPtr:    {"wrap_ptr", 1, 0, ImmNone},
	ExtendPtrS: {"extend_ptr_s", 1, 0, ImmNone},
	ExtendPtrU: {"extend_ptr_u", 1, 0, ImmNone},

	Context:       {"context", 0, 0, ImmNone},
	SymbolAddress: {"symbol_address", 0, 0, ImmAux},
	HeapAddress:   {"heap_address", 2, 0, ImmNone},
	TrapIf:        {"trap_if", 1, Traps, ImmTrap},
	YieldIf:       {"yield_if", 1, Traps, ImmNone},
	Bound:         {"bound", 2, Traps, ImmTrap},
	Allocate:      {"allocate", 1, Allocates, ImmNone},

	Jump:               {"jump", 0, Terminator, ImmNone},
	Branch:             {"branch", 1, Terminator, ImmNone},
	Switch:             {"switch", 1, Terminator, ImmNone},
	Invoke:             {"invoke", 0, Terminator, ImmNone},
	Return:             {"return", List, Terminator, ImmNone},
	Trap:               {"trap", 0, Terminator, ImmTrap},
	Throw:              {"throw", 1, Terminator, ImmNone},
	ReturnCall:         {"return_call", List, Terminator | Calls, ImmAux},
	ReturnCallIndirect: {"return_call_indirect", List, Terminator | Calls, ImmBoth},
	ReturnCallRef:      {"return_call_ref", List, Terminator | Calls, ImmAux},
	ReturnCallRecord:   {"return_call_record", List, Terminator | Calls, ImmNone},
	ReturnCallAddress:  {"return_call_address", List, Terminator | Calls, ImmNone},
}
