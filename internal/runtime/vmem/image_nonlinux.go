//go:build !linux

package vmem

import "errors"

// Here every image is copied, and a reset cannot tell which pages were written.
type (
	imageFile  struct{}
	scanBuffer struct{}
)

func newImageFile([]byte, []run, int) (*imageFile, []byte) { return nil, nil }

func (*imageFile) mapOver([]byte) error { return errors.ErrUnsupported }

func (*imageFile) close() {}

func (*Mapping) eachPrivateRun(func(run) bool) bool { return false }
