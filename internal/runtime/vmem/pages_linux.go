package vmem

import "golang.org/x/sys/unix"

// noReserve keeps the kernel from refusing a large memory, or a fork of the process,
// over pages that will never be touched.
const noReserve = unix.MAP_NORESERVE

func discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTNEED) }

// A kernel without transparent huge pages refuses the advice, which is harmless.
func adviseHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

// AvoidHugePages is only advice.
func AvoidHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE) }

// populate faults in many pages at the cost of a few. Linux before 5.14 refuses, which is harmless.
func populate(pages []byte) {
	if len(pages) > 2*int(pageSize) {
		_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE)
	}
}
