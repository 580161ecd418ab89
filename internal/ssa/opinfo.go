package ssa

// OpInfo is one row of the table of operations.
type OpInfo struct {
	Name   string
	Arity  int8 // the number of operands, or List
	Class  Class
	Levels Level // at which a function may have it
	Flags  Flags
	Aux    AuxKind
	Imm    ImmKind
}

// List is the Arity of an operation that takes any number of operands.
const List = -1

// Info returns op's row of the table.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string { return ops[op].Name }

// A Class is a family of operations that passes tend to handle in one place. Each operation
// is in exactly one.
type Class uint8

// The classes.
const (
	ClassValue      Class = iota // constants, parameters, results, and choices between values
	ClassComparison              // of two scalars, or of two vectors lane by lane
	ClassArithmetic              // on scalars, and most of it on vectors too
	ClassConversion              // from one scalar type or width to another
	ClassVector                  // what only vectors have
	ClassAccess                  // loads, stores and atomic updates
	ClassSync                    // wait, notify and fence
	ClassGlobal
	ClassMemory // on a linear memory as a whole, or on a range of one
	ClassTable
	ClassReference
	ClassStruct
	ClassArray
	ClassFuel
	ClassException
	ClassCall    // tail calls too
	ClassFrame   // the stack, stack maps and thread-locals of a portable function
	ClassPointer // conversions of Ptr, whose width depends on the target
	ClassSupport // the addresses and checks that lowering adds, and reports to listeners
	ClassControl // the terminators that are not calls
	ClassWide    // what only wide vectors have
)

// Class returns the family that op belongs to.
func (op Op) Class() Class { return ops[op].Class }

// IsComparison reports whether op compares its two operands.
func (op Op) IsComparison() bool { return ops[op].Class == ClassComparison }

// Computes reports whether op works a number or a vector out from its operands alone.
func (op Op) Computes() bool {
	const computing = 1<<ClassComparison | 1<<ClassArithmetic | 1<<ClassConversion | 1<<ClassVector
	return computing&(uint32(1)<<ops[op].Class) != 0
}

// HasAddress reports whether op's first operand is an address in a Space.
func (op Op) HasAddress() bool { return ops[op].Aux == AuxSpace }

// IsPlainAccess reports whether op is a load or a store that is not atomic.
func (op Op) IsPlainAccess() bool { return ops[op].Class == ClassAccess && !op.Has(Atomic) }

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
	Atomic
	Relaxed      // its result may differ from one processor to another
	Shifts       // or rotates; the second operand is the count
	ExtractsLane // Imm is the lane

	Allocates = Safepoint | Traps
	Calls     = IsCall | Reads | Writes | Traps | Safepoint
	// Kept are the properties that keep an instruction whose value is unused.
	Kept = Writes | Traps | Terminator
)

// Has reports whether op has any of the given properties.
func (op Op) Has(flags Flags) bool { return ops[op].Flags&flags != 0 }
