package validate_test

import (
	"testing"

	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

func load(t testing.TB, data []byte) (*validate.Module, error) {
	m, err := binary.Decode(data)
	if err != nil {
		return nil, err
	}
	return validate.Validate(t.Context(), m)
}
