package listen

import "github.com/tamarack/tamarack"

// Functions returns the indices of a guest's functions that have a listener, for
// tamarack.Imports.SetListener. That is nil if all have.
func (s *Set) Functions() []uint32 {
	if len(s.listened) == s.module.NumFuncs()-s.module.NumImportedFuncs() {
		return nil
	}
	return s.listened
}

// Enter implements tamarack.Listener.
func (s *Set) Enter(c *tamarack.Caller, function uint32, args []uint64) { s.before(c, function, args) }

// Return implements tamarack.Listener. After must have a value for each result, so a function that
// leaves by a tail call seems to return zeros.
func (s *Set) Return(c *tamarack.Caller, function uint32, results []uint64) {
	if results == nil {
		results = make([]uint64, slots(s.module.Func(function).ResultTypes()))
	}
	s.after(c, function, results)
}

// Unwind implements tamarack.Listener.
func (s *Set) Unwind(c *tamarack.Caller, function uint32, err error) {
	last := s.lastFailure.Load()
	if last == nil || last.from != err {
		last = &conversion{from: err, to: s.runtime.Failure(c, err)}
		s.lastFailure.Store(last)
	}
	s.abort(c, function, last.to)
}
