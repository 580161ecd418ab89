package listen

import (
	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/internal/failure"
)

// A Body runs a host function on its slots. It turns a panic into an error.
type Body = func(c *tamarack.Caller, stack []uint64) error

// Around returns body, with the listener of that function of a host module around it if there is one.
// The Set may be nil.
func (s *Set) Around(function uint32, body Body) Body {
	if s == nil || s.listeners[function] == nil {
		return body
	}
	def := s.module.Func(function)
	params, results := slots(def.ParamTypes()), slots(def.ResultTypes())
	return func(c *tamarack.Caller, stack []uint64) error {
		err := s.guarded(function, func() { s.before(c, function, stack[:params]) })
		if err == nil {
			err = body(c, stack)
		}
		if err == nil {
			return s.guarded(function, func() { s.after(c, function, stack[:results]) })
		}
		reported := s.runtime.Failure(c, &tamarack.StopError{Err: err, Stack: c.Stack()})
		if panicked := s.guarded(function, func() { s.abort(c, function, reported) }); panicked != nil {
			return panicked
		}
		return err
	}
}

// guarded runs a host function's listener, and treats its panic as that function's.
func (s *Set) guarded(function uint32, listen func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = failure.Recovered(value, s.module.Func(function))
		}
	}()
	listen()
	return nil
}
