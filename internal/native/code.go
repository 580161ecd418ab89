package native

import (
	"fmt"
	"runtime"

	"github.com/tamarack/tamarack/internal/object"
)

// Code is a compiled module in executable memory, which it gives back once it is
// unreachable. It implements store.Code.
type Code struct {
	object   object.Module
	start    uintptr
	imported uint32 // functions
}

// Load makes the code of m executable. Its module imports that many functions.
func Load(m *object.Module, importedFuncs uint32) (*Code, error) {
	c := &Code{object: *m, imported: importedFuncs}
	if len(m.Code) == 0 {
		return c, nil
	}
	installed, err := install(m.Code)
	if err != nil {
		return nil, fmt.Errorf("cannot make %d bytes of code executable: %w", len(m.Code), err)
	}
	c.object.Code, c.start = installed, addressOf(installed)
	runtime.AddCleanup(c, uninstall, installed)
	return c, nil
}

// AppendBinary appends the encoding of the object that c was loaded from.
func (c *Code) AppendBinary(out []byte) ([]byte, error) {
	defer runtime.KeepAlive(c)
	return c.object.AppendBinary(out)
}

// Entry returns the address of a function.
func (c *Code) Entry(function uint32) uint64 {
	return uint64(c.start) + uint64(c.object.Funcs[function-c.imported].Start)
}

func (c *Code) contains(pc uintptr) bool { return pc-c.start < uintptr(len(c.object.Code)) }
