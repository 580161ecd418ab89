package validate

import (
	"fmt"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// An Error reports a module that is well formed but not valid. Its Message opens
// with the words that the official test suite uses for the fault.
type Error struct {
	Offset  uint32 // in the module's binary; zero if it did not come from one
	Item    string // what holds the fault, such as "function 3" or "global 0"
	Message string
	Feature wasm.Features // if the fault is only that this one is not allowed
	// InFunc is set if the fault is in the body of the function Func.
	InFunc bool
	Func   uint32
	Name   string // of that function, if the module gives one
}

func (e *Error) Error() string {
	place := e.Item
	if e.Name != "" {
		place += fmt.Sprintf(" %.200q", e.Name)
	}
	if e.Offset != 0 {
		place += fmt.Sprintf(" at offset %#x", e.Offset)
	}
	return "invalid module: " + place + ": " + e.Message
}

// A place is the item being checked and the offset reached in it.
type place struct {
	kind   string
	index  int // or noIndex
	offset uint32
}

// noIndex is the index of an item that is the only one of its kind.
const noIndex = -1

// A failure is the value of the panic that a failed check raises. It never leaves the package.
type failure struct{ err error }

// recoverFailure, when deferred, turns a failure into an error. Any other panic goes on.
func recoverFailure(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = p.err
	default:
		panic(p)
	}
}

// fail reports that the module is invalid at p. It does not return.
func (p *place) fail(format string, args ...any) { panic(failure{p.errorf(format, args...)}) }

func (p *place) errorf(format string, args ...any) *Error {
	item := p.kind
	if p.index != noIndex {
		item = fmt.Sprint(item, " ", p.index)
	}
	return &Error{Offset: p.offset, Item: item, Message: fmt.Sprintf(format, args...)}
}

// malformed reports a syntax error that the decoder cannot see, because it leaves bodies
// unread. It does not return.
func (p *place) malformed(format string, args ...any) {
	panic(failure{&binary.Error{Offset: p.offset, Message: fmt.Sprintf(format, args...)}})
}

func (p *place) checkIndex(space string, index uint32, count int) {
	if uint64(index) >= uint64(count) {
		p.failIndex(space, index, count)
	}
}

// failIndex is kept apart from checkIndex so that the latter is small enough to inline.
func (p *place) failIndex(space string, index uint32, count int) {
	p.fail("unknown %s %d: expected an index below %d", space, index, count)
}

func (p *place) checkLimit(what string, count, limit uint64) {
	if count > limit {
		p.fail("too many %s: %d, expected at most %d", what, count, limit)
	}
}

// inFunc marks err as found in the body of a function.
func inFunc(err error, m *wasm.Module, function uint32) error {
	switch err := err.(type) {
	case *Error:
		err.InFunc = true
		err.Func = function
		err.Name = binary.FuncNames(m)[function]
	case *binary.Error:
		err.SetFunc(function, binary.FuncNames(m)[function])
	}
	return err
}

// typeList formats types for a message. Of a long list it shows only the last few.
func typeList(types []wasm.ValType) string {
	const shown = 16
	var words []string
	if hidden := len(types) - shown; hidden > 0 {
		words = append(words, fmt.Sprintf("(%d more)", hidden))
		types = types[hidden:]
	}
	for _, t := range types {
		switch t {
		case unknown:
			words = append(words, "bot")
		case unknownRef:
			words = append(words, "(ref bot)")
		default:
			words = append(words, t.String())
		}
	}
	return "[" + strings.Join(words, " ") + "]"
}
