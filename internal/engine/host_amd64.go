package engine

import (
	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
)

func hostTargets() (guarded, checked *codegen.Target) {
	if fiber.UsesSegment {
		return amd64.SegmentTarget, amd64.Target
	}
	return amd64.Target, amd64.Target
}
