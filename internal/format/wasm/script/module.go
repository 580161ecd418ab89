package script

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// A Module is a module in a script. It is parsed only on demand, so that a bad
// one fails its own command and no other.
type Module struct {
	IsBinary bool // written as (module binary ...) rather than as text
	source   []byte
	// line and column are where source starts in the script, unless it is quoted.
	line, column int
}

// Binary returns the module in the binary format, which it does not check. For
// malformed text its error is a *wat.Error with a place in the script or, for a
// quoted module, wraps one with a place in the quoted text.
func (m *Module) Binary() ([]byte, error) {
	if m.IsBinary {
		return m.source, nil
	}
	module, err := wat.Parse(m.source)
	if err == nil {
		return binary.Encode(module), nil
	}
	fault, ok := errors.AsType[*wat.Error](err)
	if !ok || m.line == 0 {
		return nil, fmt.Errorf("in the quoted text at %w", err)
	}
	fault.Line, fault.Column = m.inScript(fault.Line, fault.Column)
	return nil, fault
}

// Locate returns the place in the script of an offset in the module's binary. A
// module that is given in strings has none.
func (m *Module) Locate(offset uint32) (line, column int, ok bool) {
	if m.line == 0 {
		return 0, 0, false
	}
	line, column, ok = wat.Locate(m.source, offset)
	line, column = m.inScript(line, column)
	return line, column, ok
}

// inScript converts a place in the module's source.
func (m *Module) inScript(line, column int) (int, int) {
	if line == 1 {
		column += m.column - 1
	}
	return line + m.line - 1, column
}
