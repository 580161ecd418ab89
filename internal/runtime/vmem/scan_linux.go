package vmem

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// scanRequest is struct pm_scan_arg of the PAGEMAP_SCAN ioctl, which Linux has since 6.7.
type scanRequest struct {
	size, flags, start, end, walkEnd uint64
	regions, maxRegions, maxPages    uint64
	inverted, all, anyOf, reported   uint64
}

// The categories of a page.
const (
	pageIsFile    = 1 << 2
	pageIsPresent = 1 << 3
	pageIsSwapped = 1 << 4
)

// pagemapScan is _IOWR('f', 16, struct pm_scan_arg), whose bits every architecture agrees on.
const pagemapScan = 3<<30 | unsafe.Sizeof(scanRequest{})<<16 | 'f'<<8 | 16

// A scanBuffer is in the heap, so the kernel can be given its address.
type scanBuffer struct {
	request scanRequest
	regions [64]struct{ start, end, categories uint64 }
}

// pagemap is -1 where the file cannot be opened, and every scan then fails.
var pagemap = sync.OnceValue(func() int {
	fd, _ := unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd
})

// eachPrivateRun shows visit all committed pages that are neither untouched
// nor an image's. It reports false if it cannot tell, or visit does.
func (m *Mapping) eachPrivateRun(visit func(run) bool) bool {
	if m.runs == nil {
		m.runs = new(scanBuffer)
	}
	b := m.runs
	base := raw.Address(&m.data[0])
	for start, end := base, base+uint64(m.committed); start < end; start = b.request.walkEnd {
		b.request = scanRequest{
			size: uint64(unsafe.Sizeof(b.request)), start: start, end: end,
			regions: raw.Address(&b.regions), maxRegions: uint64(len(b.regions)),
			inverted: pageIsFile, all: pageIsFile, anyOf: pageIsPresent | pageIsSwapped,
		}
		n, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(pagemap()), pagemapScan, uintptr(unsafe.Pointer(&b.request)))
		if errno != 0 || b.request.walkEnd <= start {
			return false
		}
		for _, region := range b.regions[:n] {
			if !visit(run{int(region.start - base), int(region.end - base)}) {
				return false
			}
		}
	}
	return true
}
