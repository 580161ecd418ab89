package tamarack

import (
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// Assemble turns a module in the text format into the binary format. Its identifiers
// become a name section. A fault in the text is a [*ValidationError], but the module
// is not validated: for that, see [Engine.Validate].
func Assemble(text []byte) ([]byte, error) {
	parsed, err := wat.Parse(text)
	if err != nil {
		return nil, validationError(err, text)
	}
	return binary.Encode(parsed), nil
}
