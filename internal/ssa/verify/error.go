package verify

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/lex"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// An Error is a fault and as much of its place as is known. Blocks and values go
// by the names that tir.Print gives them. The public ir.Error has these fields.
type Error struct {
	Line, Column int    // in a module's text, from 1
	Kind, Name   string // of the symbol
	Block        string
	Instruction  string
	Message      string
}

func (e *Error) Error() string {
	place := ""
	if e.Line > 0 {
		place = fmt.Sprintf("%d:%d: ", e.Line, e.Column)
	}
	if e.Kind == "" {
		return place + e.Message
	}
	place += fmt.Sprintf("%s %q", e.Kind, e.Name)
	if e.Block != "" {
		place += ", block " + e.Block
	}
	if e.Instruction != "" {
		place += ", `" + e.Instruction + "`"
	}
	return place + ": " + e.Message
}

// InSymbol blames a symbol of m.
func InSymbol(m *ssa.Module, s *ssa.Symbol, format string, args ...any) *Error {
	err := &Error{Kind: s.Kind.String(), Name: s.Name, Message: fmt.Sprintf(format, args...)}
	err.locate(m, s.Pos)
	return err
}

// InBlock blames a block of f.
func InBlock(f *ssa.Func, b *ssa.Block, format string, args ...any) *Error {
	err := &Error{
		Kind:    ssa.FuncSymbol.String(),
		Name:    f.Name,
		Block:   tir.Label(f, b),
		Message: fmt.Sprintf(format, args...),
	}
	if f.IsPortable() && len(b.Insts) > 0 {
		err.locate(f.Source.Module, f.Inst(b.Insts[0]).Pos)
	}
	return err
}

// At blames instruction i of a block of f.
func At(f *ssa.Func, b *ssa.Block, i int, format string, args ...any) *Error {
	err := InBlock(f, b, format, args...)
	err.Instruction = tir.Instruction(f, b, i)
	if f.IsPortable() {
		err.locate(f.Source.Module, f.Inst(b.Insts[i]).Pos)
	}
	return err
}

// locate sets the line and column, if the module came from text. What the compiler has added
// has no position.
func (e *Error) locate(m *ssa.Module, pos ssa.Pos) {
	if m.Text != nil && pos != 0 {
		e.Line, e.Column = new(lex.Position).Advance(m.Text, int(pos))
	}
}
