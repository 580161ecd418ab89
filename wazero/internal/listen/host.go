package listen

import "github.com/tamarack/tamarack"

// A Body runs a host function on its slots. It turns a panic into an error.
type Body = func(c *tamarack.Caller, stack []uint64) error

// Around returns body, with the listener of that function of a host module around it if there is one.
// The Set may be nil.
func (s *Set) Around(function uint32, body Body) Body {
	if s == nil || s.targets[function].listener == nil {
		return body
	}
	def := s.module.Func(function)
	params, results := slots(def.ParamTypes()), slots(def.ResultTypes())
	return func(c *tamarack.Caller, stack []uint64) error {
		call := s.callOf(c, function)
		err := call.before(stack[:params])
		if err == nil {
			err = body(c, stack)
		}
		if err == nil {
			return call.after(stack[:results])
		}
		call.abort(s.runtime.Failure(c, &tamarack.StopError{Err: err, Stack: c.Stack()}))
		return err
	}
}
