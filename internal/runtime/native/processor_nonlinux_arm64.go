//go:build !linux

package native

import "errors"

// flushPipelines is not to be had here, so threads always synchronize for themselves.
func flushPipelines() error { return errors.ErrUnsupported }
