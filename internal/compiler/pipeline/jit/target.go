package jit

import (
	"cmp"
	"runtime"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
)

// Targets holds, by architecture, what to compile for when the Linux machine that
// will run the code is not known.
var Targets = map[string]*codegen.Target{"amd64": amd64.SegmentTarget, "arm64": arm64.Target}

// DefaultTarget returns the one for this architecture, or amd64 if it has none.
func DefaultTarget() *codegen.Target { return cmp.Or(Targets[runtime.GOARCH], Targets["amd64"]) }
