package engine

import "github.com/tamarack/tamarack/internal/compiler/machine/codegen"

// GuardedTarget is what guarded code is compiled for on this machine. Tests may replace it.
var GuardedTarget, checkedTarget = hostTargets()

// HostTarget returns what code must be compiled for in order to run on this machine, or nil
// if there is no back end for it.
func HostTarget(checked bool) *codegen.Target {
	if checked {
		return checkedTarget
	}
	return GuardedTarget
}
