package vmem

import (
	"slices"

	"golang.org/x/sys/unix"
)

// CanSetSegment reports whether the system lets a thread set the base of GS.
func CanSetSegment() bool {
	const hwcap2, fsgsbase = 26, 1 << 1
	auxv, _ := unix.Auxv() // without one, the answer is no
	return slices.ContainsFunc(auxv, func(entry [2]uintptr) bool { return entry[0] == hwcap2 && entry[1]&fsgsbase != 0 })
}
