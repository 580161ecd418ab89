//go:build !linux || !(amd64 || arm64)

package code

import "errors"

// All code is checked here, so there is no arena, and no code is lazy.

// Arena fails.
func Arena() (start, end uintptr, free int, err error) { return 0, 0, 0, errors.ErrUnsupported }

func newArenaPages(int) (codePages, error) { return nil, errors.ErrUnsupported }

func newAppendOnly(int, int, bool) (*appendOnly, error) { return nil, errors.ErrUnsupported }

type appendOnly struct{ data, code []byte }

func (*appendOnly) write(uint32, []byte) error { return errors.ErrUnsupported }

func (*appendOnly) seal() {}

func (*appendOnly) free() {}
