package native

import (
	"runtime"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// Checked code needs nothing of the system but executable memory. It compares the stack
// pointer with a limit, and polls a word that is negative while it should yield.
//
// That word is normally the goroutine's stack guard, which Go's scheduler poisons when it
// wants a turn, and we do to interrupt a guest. The prologue of serve restores it.
//
// Where package goabi cannot prove how that works, code polls a counter in the control block
// instead. Nobody could be relied on to set a flag, since no goroutine runs while Go waits
// for this one to stop. So each poll counts down, and the guest yields of its own accord.

// pollsPerYield makes a tight loop yield about every 20 µs, and the slowest code every 20 ms.
const pollsPerYield = 1 << 15

// Supported reports whether compiled code can run here, if only with checks.
func Supported() bool {
	return slices.Contains([]string{"linux", "android", "darwin", "freebsd", "windows"}, runtime.GOOS) &&
		suitableProcessor() && vmem.CanExecute() && stubs.toGo != 0
}

// BestMode returns the fastest mode that can run here, if Supported.
func BestMode() Mode {
	switch {
	case !goabi.Proven():
		return SelfPolling
	case !hasHandler || !vmem.Roomy():
		return Checked
	}
	return Guarded
}

// TargetFor returns Target, or what takes its place for checked code.
func TargetFor(checked bool) *codegen.Target {
	if checked {
		return checkedTarget
	}
	return Target
}

// checkedMargin is the stack that is left below layout.StackFloor.
const checkedMargin = 3*layout.SmallFrame + stackMargin
