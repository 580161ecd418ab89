package tamarack

import (
	"context"

	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// target spells out all that saved code depends on, besides its source and the build.
func (e *Engine) target() string { return string(e.config.Backend) }

// savedCode returns the module's code as loadCode takes it. The interpreter has none.
func (m *Module) savedCode() ([]byte, error) { return nil, nil }

func (e *Engine) loadCode(m *validate.Module, _ []byte) (store.Code, error) {
	return e.compileCode(context.Background(), m)
}
