package engine

import (
	"sync"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
)

var hostTargets = sync.OnceValues(func() (guarded, checked *codegen.Target) {
	guarded, checked = amd64.Target, amd64.Target
	if fiber.UsesSegment {
		guarded = amd64.SegmentTarget
	}
	if fiber.UsesAVX512 {
		return amd64.WithAVX512(guarded), amd64.WithAVX512(checked)
	}
	return guarded, checked
})
