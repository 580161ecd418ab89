//go:build !amd64 && !arm64

package engine

import "github.com/tamarack/tamarack/internal/compiler/machine/codegen"

func hostTargets() (guarded, checked *codegen.Target) { return nil, nil }
