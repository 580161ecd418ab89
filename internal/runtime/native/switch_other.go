//go:build !amd64 && !arm64

package native

import "github.com/tamarack/tamarack/internal/contract/layout"

// Nothing runs here.

func suitableProcessor() bool { return false }

func publish([]byte) {}

func flushPipelines() error { return nil }

func enter(*control, *layout.FuncRecord, uintptr, bool) {}

func findStubs(*stubTable) {}
