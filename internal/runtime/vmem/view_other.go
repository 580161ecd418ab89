//go:build !linux || !(amd64 || arm64)

package vmem

import "errors"

// Only guarded code needs views, so nothing else here is ever called.
func canAlias() bool { return false }

func share([]byte) error { return errors.ErrUnsupported }

func alias(_, _ []byte) error { return errors.ErrUnsupported }

func allowView([]byte) error { return errors.ErrUnsupported }

func unalias([]byte) error { return errors.ErrUnsupported }

// Unload is only advice.
func Unload([]byte) {}

func discardShared([]byte) error { return errors.ErrUnsupported }

func eachResidence([]byte, func([]byte, bool) error) error { return errors.ErrUnsupported }
