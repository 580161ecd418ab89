//go:build !linux

package code

import "errors"

// flushPipelines is not to be had here, so threads always synchronize for themselves.
func flushPipelines() error { return errors.ErrUnsupported }
