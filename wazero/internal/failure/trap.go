package failure

import "github.com/tamarack/tamarack"

// A trapError is the reason for a trap. There is one of each, so errors.Is can compare them.
type trapError struct{ reason string }

func (e *trapError) Error() string { return e.reason }

var (
	errUncaught    = &trapError{"uncaught exception"}
	errTableAccess = &trapError{"invalid table access"}
	errNull        = &trapError{"null reference"}
)

var traps = map[tamarack.TrapCode]*trapError{
	tamarack.TrapUnreachable:          {"unreachable"},
	tamarack.TrapMemoryOutOfBounds:    {"out of bounds memory access"},
	tamarack.TrapTableOutOfBounds:     errTableAccess,
	tamarack.TrapUndefinedElement:     errTableAccess,
	tamarack.TrapUninitializedElement: errTableAccess,
	tamarack.TrapIndirectCallType:     {"indirect call type mismatch"},
	tamarack.TrapDivideByZero:         {"integer divide by zero"},
	tamarack.TrapIntegerOverflow:      {"integer overflow"},
	tamarack.TrapInvalidConversion:    {"invalid conversion to integer"},
	tamarack.TrapStackExhausted:       {"stack overflow"},
	tamarack.TrapNullReference:        errNull,
	tamarack.TrapNullFunction:         errNull,
	tamarack.TrapNullException:        errNull,
	tamarack.TrapUnalignedAtomic:      {"unaligned atomic"},
	tamarack.TrapUnsharedWait:         {"expected shared memory"},
}

// Trap returns the bare error for a trap. If a host function panics with it, the
// call fails as if the guest had trapped.
func Trap(code tamarack.TrapCode) error {
	if known := traps[code]; known != nil {
		return known
	}
	return &trapError{code.Error()} // wazero has no such trap
}
