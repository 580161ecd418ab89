//go:build !amd64

package native

import "github.com/tamarack/tamarack/internal/backend/codegen"

// Target is what code must be compiled for in order to run here.
var Target *codegen.Target
