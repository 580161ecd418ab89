package tamarack

import (
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Listener hears of the calls of the functions that an instance defines. Each Enter is
// followed by exactly one Return or Unwind, and the calls under one call from Go nest properly.
//
// Its methods run as host functions do. They may use the instance and its memory through the
// Caller, and call back in with its Context. A panic in one is treated as a host function's.
// An error ends the guest, which cannot catch it even if it is an [*Exception].
//
// Values are in slots, as for [Func.CallRaw], and any reference but a [Handle] is zero. The slots
// are valid until the method returns, and changing them has no effect.
type Listener interface {
	// Enter tells that a function is about to run its first instruction.
	Enter(c *Caller, function uint32, args []uint64) error
	// Return tells that a function is done. If it leaves by a tail call, results is nil.
	Return(c *Caller, function uint32, results []uint64) error
	// Unwind tells that a function is left by an [*Exception], a [*Trap], a [*StopError], an
	// [*ExitError] or a [*PanicError]. When that ends several calls, the innermost comes first.
	Unwind(c *Caller, function uint32, err error)
}

// SetListener gives a listener to each instance that is made with these imports from now on, or with
// nil gives none. Of several sets that have one, the last counts.
//
// It hears of the functions with the given indices, or of all if none is given. The others run at
// full speed. A module compiles its code anew for each different list; see [CompileOptions].
func (im *Imports) SetListener(l Listener, functions ...uint32) {
	if l == nil {
		im.options.listening.Store(nil)
		return
	}
	set := translate.AllFuncs
	if len(functions) > 0 {
		set = translate.NewFuncSet(functions)
	}
	im.options.listening.Store(&listening{forwarder{l}, set})
}

// listening says who hears of which functions. In its zero value, nobody hears of any.
type listening struct {
	listener  store.Listener
	functions translate.FuncSet
}

func listeningOf(sets []*Imports) (last listening) {
	for _, set := range sets {
		if set == nil {
			continue
		}
		if given := set.options.listening.Load(); given != nil {
			last = *given
		}
	}
	return last
}

// checkFork refuses a fork whose listener would not hear what it has asked for. A fork runs the code
// of its snapshot's instance.
func (l listening) checkFork(p *store.Snapshot) error {
	if l.listener != nil && string(l.functions) != p.Module.Listened {
		return &SnapshotError{What: "a listener, unless the captured instance had one for the same functions"}
	}
	return nil
}

// A forwarder is a Listener as a store calls it.
type forwarder struct{ to Listener }

func (f forwarder) Enter(c *store.Caller, function uint32, args []uint64) error {
	return f.to.Enter((*Caller)(c), function, args)
}

func (f forwarder) Return(c *store.Caller, function uint32, results []uint64) error {
	return f.to.Return((*Caller)(c), function, results)
}

func (f forwarder) Unwind(c *store.Caller, function uint32, err error) {
	f.to.Unwind((*Caller)(c), function, err)
}

func (forwarder) Explain(err error) error { return publicError(err) }

func (forwarder) RawRef(s *store.Store, t canon.ValType, ref uint32) uint64 {
	if t.Top() != wasm.HeapExtern {
		return 0
	}
	handle, _ := liftRef(s, t, ref).(Handle)
	return uint64(handle)
}

// Stack returns the frames of the guest that is waiting for the host function, back to the call
// from Go that started them. In a [Listener]'s Enter and Return, the first is the function's own.
// It is empty once the host function has returned, and while that is calling back in.
func (c *Caller) Stack() (stack Stack) {
	c.inner().ShowFrames(func(frames []store.Frame) { stack = stack.with(frames) })
	return stack
}
