package sys

import (
	"math/bits"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTNEED) }

// A kernel without transparent huge pages refuses the advice, which is harmless.
func adviseHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

// systemLimits returns the bytes of address space and the areas that a process may map.
func systemLimits() (space, areas uint64) {
	space, areas = defaultSpace(), defaultAreas
	// Linux maps from the top down, so any address shows how wide the space is.
	if probe, err := reserve(int(pageSize)); err == nil {
		space = min(space, 1<<bits.Len64(Address(&probe[0])))
		release(probe)
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil {
		space = min(space, limit.Cur)
	}
	if text, err := os.ReadFile("/proc/sys/vm/max_map_count"); err == nil {
		if n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			areas = n
		}
	}
	return space, areas
}

// AvoidHugePages is only advice.
func AvoidHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE) }
