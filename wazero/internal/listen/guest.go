package listen

import "github.com/tamarack/tamarack"

// AttachTo makes a guest's listeners hear of the instances that are made with imports. The Set may be nil.
func (s *Set) AttachTo(imports *tamarack.Imports) {
	switch {
	case s == nil:
	case len(s.listened) == s.module.NumFuncs()-s.module.NumImportedFuncs():
		imports.SetListener(s) // This is the code that tamarack.CompileOptions.Listened has prepared.
	default:
		imports.SetListener(s, s.listened...)
	}
}

// Enter implements tamarack.Listener.
func (s *Set) Enter(c *tamarack.Caller, function uint32, args []uint64) error {
	call := s.callOf(c, function)
	return call.before(args)
}

// Return implements tamarack.Listener. After must have a value for each result, so a function that
// leaves by a tail call seems to return zeros.
func (s *Set) Return(c *tamarack.Caller, function uint32, results []uint64) error {
	call := s.callOf(c, function)
	if results == nil {
		results = make([]uint64, slots(call.definition.ResultTypes()))
	}
	return call.after(results)
}

// Unwind implements tamarack.Listener.
func (s *Set) Unwind(c *tamarack.Caller, function uint32, err error) {
	call := s.callOf(c, function)
	call.abort(s.convert(c, err))
}

func (s *Set) convert(c *tamarack.Caller, err error) error {
	if last := s.lastFailure.Load(); last != nil && last.from == err {
		return last.to
	}
	converted := s.runtime.Failure(c, err)
	if _, holdsStore := err.(*tamarack.Exception); !holdsStore {
		s.lastFailure.Store(&conversion{from: err, to: converted})
	}
	return converted
}
