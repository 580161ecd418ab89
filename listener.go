package tamarack

// A Listener hears of the calls of the functions that an instance defines. Each Enter is
// followed by exactly one Return or Unwind, and the calls under one call from Go nest properly.
//
// Its methods run as host functions do. They may use the instance and its memory through the
// Caller, and call back in with its Context. A panic in one is treated as a host function's.
//
// Values are in slots, as for [Func.CallRaw], and a reference is zero. The slots are valid until
// the method returns, and changing them has no effect.
type Listener interface {
	// Enter tells that a function is about to run its first instruction.
	Enter(c *Caller, function uint32, args []uint64)
	// Return tells that a function is done. If it leaves by a tail call, results is nil.
	Return(c *Caller, function uint32, results []uint64)
	// Unwind tells that a function is left by an [*Exception], a [*Trap], a [*StopError], an
	// [*ExitError] or a [*PanicError]. When that ends several calls, the innermost comes first.
	Unwind(c *Caller, function uint32, err error)
}

// Stack returns the frames of the guest that is waiting for the host function, back to the call
// from Go that started them. In a [Listener]'s Enter and Return, the first is the function's own.
// It is empty once the host function has returned, and while that is calling back in.
func (c *Caller) Stack() Stack { return Stack{}.with(c.inner().Frames()) }
