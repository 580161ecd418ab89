//go:build !linux || !(amd64 || arm64)

package fiber

import "errors"

// HasSignalHandler is false: ours is not ported here, so all code is checked.
const HasSignalHandler = false

func handleSignals() error { return errors.ErrUnsupported }
