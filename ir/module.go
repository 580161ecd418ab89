package ir

import (
	"errors"
	"sync"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// A Module is a set of symbols that are compiled together. The zero Module is empty
// and ready for use.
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

type seal = ssa.Seal

func (m *Module) core() *ssa.Module {
	if m.inner == nil {
		m.adopt(new(ssa.Module))
	}
	return m.inner
}

func (m *Module) adopt(inner *ssa.Module) {
	m.inner, m.seal, m.byName = inner, ssa.NewSeal(m.verified), make(map[string]uint32, len(inner.Symbols))
	for i, s := range inner.Symbols {
		m.admit(uint32(i), s)
	}
}

// maxSignature is wasm's limit on parameters and on results. Every target has it, as
// it also bounds what one short instruction can cost.
const maxSignature = 1000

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

// Verify returns the first misuse or fault in m, as an [*Error]. A function all of
// whose blocks have their terminators is finished by this, and takes no more code.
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

// String returns m in the text form, with the names that errors use. It finishes
// functions as [Module.Verify] does, and also serves a module that has faults.
func (m *Module) String() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _ = m.finish(); m.inner == nil { // Verify reports what is unfinished
		return tir.PrintModule(new(ssa.Module))
	}
	return tir.PrintModule(m.inner)
}

func (m *Module) fail(fault *verify.Error) {
	if m.misuse == nil {
		m.misuse = fault
	}
}

// An Error is a fault in a module, or something in it that a target cannot do. The
// fields that do not apply are zero.
type Error struct {
	Line, Column int    // in the text that was parsed, from 1
	Kind, Name   string // of the symbol: "function", "data", "global" or "tag"
	Block        string // its label
	Instruction  string // its text, or the method of the Builder that was misused
	Message      string
}

// Error returns the place, then the message.
func (e *Error) Error() string { return (*verify.Error)(e).Error() }
