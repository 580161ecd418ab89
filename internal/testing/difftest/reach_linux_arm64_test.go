package difftest

import (
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// TestVeneers runs code whose branches and calls hardly reach, and which has no LSE.
func TestVeneers(t *testing.T) {
	mode.Need(t, mode.Guarded) // checked code has a target of its own
	usual := engine.GuardedTarget
	t.Cleanup(func() { engine.GuardedTarget = usual })
	engine.GuardedTarget = arm64.NewTarget(arm64.Options{Reach: 64})
	TestNativeCodeAgreesWithInterpreter(t)
}
