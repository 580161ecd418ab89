package native

import (
	"runtime"

	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// Supported reports whether compiled code can run here, if only with checks.
func Supported() bool {
	switch runtime.GOOS {
	case "linux", "android", "darwin", "freebsd", "windows":
		return code.SuitsProcessor() && vmem.CanExecute() && fiber.CanSwitch()
	}
	return false
}

// BestMode returns the fastest mode that can run here, if Supported.
func BestMode() fiber.Mode {
	switch {
	case !goabi.Proven():
		return fiber.SelfPolling
	case !fiber.HasSignalHandler || !vmem.Roomy():
		return fiber.Checked
	}
	return fiber.Guarded
}
