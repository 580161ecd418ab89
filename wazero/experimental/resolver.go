package experimental

import (
	"context"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/ctxkey"
)

// ImportResolver returns the module that provides the imports from name. If it returns nil,
// the runtime's module of that name does.
type ImportResolver func(name string) api.Module

// WithImportResolver returns a context whose instantiations ask resolver first.
func WithImportResolver(ctx context.Context, resolver ImportResolver) context.Context {
	return context.WithValue(ctx, ctxkey.ImportResolver{}, resolver)
}
