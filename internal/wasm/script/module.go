package script

import (
	"errors"

	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
)

// A Module is a module in a script. It is parsed only on demand, so that a bad
// one fails its own command and no other.
type Module struct {
	IsBinary bool // written as (module binary ...) rather than as text
	source   []byte
	// line and column are where source starts in the script, unless it is quoted.
	line, column int
}

// Binary returns the module in the binary format, which it does not check. Its
// error, for malformed text, is a *text.Error whose place is in the script or,
// for a quoted module, in the quoted text.
func (m *Module) Binary() ([]byte, error) {
	if m.IsBinary {
		return m.source, nil
	}
	module, err := text.Parse(m.source)
	if err == nil {
		return binary.Encode(module), nil
	}
	if fault, ok := errors.AsType[*text.Error](err); ok && m.line > 0 {
		if fault.Line == 1 {
			fault.Column += m.column - 1
		}
		fault.Line += m.line - 1
	}
	return nil, err
}
