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

// newImageFile returns a file of size bytes that has the filled runs of content, and its
// bytes. It returns nil if the system has none to give.
func newImageFile(content []byte, filled []run, size int) (*imageFile, []byte) {
	f := new(imageFile)
	f.cleanup = runtime.AddCleanup(f, func(spare *atomic.Int64) { spare.Add(1) }, spareFiles())
	if spareFiles().Add(-1) < 0 || f.create(content, filled, size) != nil {
		f.close()
		return nil, nil
	}
	return f, f.view.data
}

func (f *imageFile) create(content []byte, filled []run, size int) error {
	fd, err := unix.MemfdCreate("tamarack-image", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return err
	}
	f.file = os.NewFile(uintptr(fd), "image")
	if err := f.file.Truncate(int64(size)); err != nil {
		return err
	}
	for _, r := range filled {
		if _, err := f.file.WriteAt(content[r.start:min(r.end, len(content))], int64(r.start)); err != nil {
			return err
		}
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
