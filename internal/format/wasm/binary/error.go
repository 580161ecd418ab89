package binary

import "fmt"

// An Error reports input that is not in the binary format.
type Error struct {
	Offset  uint32 // in the module
	Message string
	// InFunc is set if the fault is in the body of the function Func.
	InFunc bool
	Func   uint32
	Name   string // of that function, if the module gives one
}

func (e *Error) Error() string {
	place := ""
	if e.InFunc {
		place = fmt.Sprintf("function %d ", e.Func)
	}
	if e.Name != "" {
		place += fmt.Sprintf("%.200q ", e.Name)
	}
	return fmt.Sprintf("malformed module: %sat offset %#x: %s", place, e.Offset, e.Message)
}

// SetFunc records that the fault is in the body of a function, whose name may be empty.
func (e *Error) SetFunc(index uint32, name string) {
	e.InFunc = true
	e.Func = index
	e.Name = name
}
