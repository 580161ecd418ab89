//go:build !linux || !amd64

package native

import (
	"errors"

	"github.com/tamarack/tamarack/internal/layout"
)

// Supported reports whether compiled code can run here.
func Supported() bool { return false }

func install([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func uninstall([]byte) {}

func newStack() (*stack, error) { return nil, errors.ErrUnsupported }

func (*stack) discard() {}

func enter(*control, *Machine, *layout.FuncRecord, uintptr) {}

func hostEntry() uintptr { return 0 }
