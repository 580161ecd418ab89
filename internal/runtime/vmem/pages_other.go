//go:build !unix && !windows

package vmem

import (
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// Without virtual memory, a reservation is an ordinary allocation.
const canReserve = false

func reserve(size int) ([]byte, error) { return raw.Bytes(make([]uint64, size/8)), nil }

func commit([]byte) error { return nil }

func uncommit([]byte) error { return nil }

func discard(pages []byte) error {
	clear(pages)
	return nil
}

func release([]byte) {}

func makeExecutable([]byte) error { return errors.ErrUnsupported }
