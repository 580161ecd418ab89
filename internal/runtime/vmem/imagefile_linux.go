package vmem

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An imageFile is a file in memory, with a view of it for reading.
type imageFile struct {
	file    *os.File
	view    *Mapping
	cleanup runtime.Cleanup
}

// spareFiles counts down the descriptors that images may take: a quarter of the process's.
var spareFiles = sync.OnceValue(func() *atomic.Int64 {
	var spare atomic.Int64
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil {
		spare.Store(int64(limit.Cur / 4))
	}
	return &spare
})

// newImageFile returns a file of size bytes that starts with content, and its
// bytes. It returns nil if the system has none to give.
func newImageFile(content []byte, size int) (*imageFile, []byte) {
	f := new(imageFile)
	f.cleanup = runtime.AddCleanup(f, func(spare *atomic.Int64) { spare.Add(1) }, spareFiles())
	if spareFiles().Add(-1) < 0 || f.create(content, size) != nil {
		f.close()
		return nil, nil
	}
	return f, f.view.data
}

func (f *imageFile) create(content []byte, size int) error {
	fd, err := unix.MemfdCreate("tamarack-image", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return err
	}
	f.file = os.NewFile(uintptr(fd), "image")
	if err := f.file.Truncate(int64(size)); err != nil {
		return err
	}
	if err := f.writeSparsely(content); err != nil {
		return err
	}
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_SHRINK|unix.F_SEAL_GROW); err != nil {
		return err
	}
	f.view, err = reserveAreas(Exactly(uint64(size)), 1)
	if err != nil {
		return err
	}
	f.view.claim.count(size)
	return f.mapAs(f.view.data, unix.PROT_READ)
}

// writeSparsely leaves holes for the pages that are zero.
func (f *imageFile) writeSparsely(content []byte) error {
	page := int(pageSize)
	for start, end := 0, 0; start < len(content); start = end + page {
		for end = start; end < len(content) && !isZero(content[end:min(end+page, len(content))]); {
			end = min(end+page, len(content))
		}
		if _, err := f.file.WriteAt(content[start:end], int64(start)); err != nil {
			return err
		}
	}
	return nil
}

// mapOver replaces pages with a private, writable copy of the file.
func (f *imageFile) mapOver(pages []byte) error {
	return f.mapAs(pages, unix.PROT_READ|unix.PROT_WRITE)
}

func (f *imageFile) mapAs(pages []byte, protection int) error {
	defer runtime.KeepAlive(f)
	_, err := unix.MmapPtr(int(f.file.Fd()), 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)), protection, unix.MAP_PRIVATE|unix.MAP_FIXED|noReserve)
	return err
}

func (f *imageFile) close() {
	f.cleanup.Stop()
	spareFiles().Add(1)
	if f.view != nil {
		f.view.Release()
	}
	_ = f.file.Close() // nothing can be lost, and a nil file only says so
}
