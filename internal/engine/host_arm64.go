package engine

import (
	"golang.org/x/sys/cpu"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
)

func hostTargets() (guarded, checked *codegen.Target) {
	if cpu.ARM64.HasATOMICS {
		return arm64.TargetLSE, arm64.TargetLSE
	}
	return arm64.Target, arm64.Target
}
