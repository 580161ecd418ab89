package ir

import (
	"errors"
	"sync"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Module is a set of functions, data, globals and tags that are compiled together. The zero
// Module is empty and ready for use.
//
// One goroutine at a time may build it. After that, any number may verify, print
// and compile it at once.
type Module struct {
	seal
	mutex    sync.Mutex
	inner    *ssa.Module
	byName   map[string]uint32
	builders []*Builder // those not finished
	misuse   *verify.Error
}

// A seal lets package compile get at the verified IR of a Module, with no exported method for that.
type seal = ssa.Seal

// core returns the IR behind m. Throughout this package, core leads from a public type to the
// internal one that it wraps.
func (m *Module) core() *ssa.Module {
	if m.inner == nil {
		m.adopt(new(ssa.Module))
	}
	return m.inner
}

func (m *Module) adopt(inner *ssa.Module) {
	m.inner = inner
	m.seal = ssa.NewSeal(m.verified)
	m.byName = make(map[string]uint32, len(inner.Symbols))
	for i, s := range inner.Symbols {
		m.admit(uint32(i), s)
	}
}

// maxSignature is wasm's limit on parameters and on results. Every target has it, as
// it also bounds what one short instruction can cost.
const maxSignature = 1000

// admit indexes a new symbol by its name, and checks the size of its signature.
func (m *Module) admit(index uint32, s *ssa.Symbol) {
	m.byName[s.Name] = index
	if n := max(len(s.Signature.Params), len(s.Signature.Results)); n > maxSignature {
		m.fail(verify.InSymbol(m.inner, s, "it has %d parameters or results, and may have %d", n, maxSignature))
	}
}

// Parse reads a module from the text form of docs/reference/ir-text.md, and verifies it. More
// symbols may be added to the result. The error is an [*Error].
func Parse(src []byte) (*Module, error) {
	parsed, err := tir.ParseModule(src)
	if fault, ok := errors.AsType[*tir.Error](err); ok {
		return nil, &Error{Line: fault.Line, Column: fault.Column, Message: fault.Message}
	}
	m := new(Module)
	m.adopt(parsed)
	if err := m.Verify(); err != nil {
		return nil, err
	}
	return m, nil
}

// Verify checks m, and returns the first mistake in it as an [*Error].
//
// It also finishes each function whose blocks all have their terminators. No more code can be added
// to such a function.
func (m *Module) Verify() error {
	_, err := m.verified()
	return err
}

func (m *Module) verified() (*ssa.Module, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	fault := m.finish()
	if fault == nil && m.inner != nil {
		fault, _ = errors.AsType[*verify.Error](verify.Module(m.inner))
	}
	if fault != nil {
		public := Error(*fault)
		return nil, &public
	}
	return m.inner, nil
}

// String returns m in the text form that [Parse] reads, with the same names that errors use. It works
// on an invalid module too. It finishes functions as [Module.Verify] does.
func (m *Module) String() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	_ = m.finish() // Faults are for Verify to report.
	if m.inner == nil {
		return tir.PrintModule(new(ssa.Module))
	}
	return tir.PrintModule(m.inner)
}

func (m *Module) fail(fault *verify.Error) {
	if m.misuse == nil {
		m.misuse = fault
	}
}

// An Error describes a mistake in a module, or something in it that the target does not support.
// The fields that do not apply are zero.
type Error struct {
	Line, Column int    // in the text that was parsed, from 1
	Kind, Name   string // of the symbol: "function", "data", "global" or "tag"
	Block        string // its label
	Instruction  string // its text, or the method of the Builder that was misused
	Message      string
}

// Error returns the place, then the message.
func (e *Error) Error() string { return (*verify.Error)(e).Error() }
