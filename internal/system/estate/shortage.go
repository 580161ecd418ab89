package estate

import (
	"errors"
	"syscall"

	"github.com/tamarack/tamarack/internal/base/pressure"
)

// Open calls open, and again as [Retry] does if the host is out of descriptors.
func Open(open func() error) error {
	err := open()
	if IsShortage(err) {
		return Retry(err, open)
	}
	return err
}

// Retry is for an open that has failed with the given shortage of descriptors. It has the
// descriptors of forgotten guests closed, and calls open again.
func Retry(shortage error, open func() error) error {
	err := shortage
	pressure.Relieve(func() bool {
		err = open()
		return !IsShortage(err)
	})
	return err
}

// IsShortage reports whether err says that the host is out of descriptors.
func IsShortage(err error) bool {
	return err != nil && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE))
}
