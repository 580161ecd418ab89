package translate

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/wasm"
)

// Access returns how the memory instruction op is spelled in IR: as a plain
// access with a result of the given type and, if the vector form is valid, that
// operation on what is loaded or stored. The plain form of other instructions is
// invalid.
func Access(op wasm.Op) (plain ir.Form, result ir.Type, vector ir.Form) {
	a := &accessTable()[op]
	return ir.Form{Op: a.op, Shape: a.shape}, a.typ, a.vector
}
