//go:build amd64 || arm64

package code

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// appendOnly is executable memory that can be added to while it runs. It maps an
// anonymous file, and is written through the file, so no writable mapping of it
// exists. Pages of plain data lie directly before it.
type appendOnly struct {
	data, code []byte
	pages      []byte // both
	file       *os.File
	origin     int64 // of the code, in the file
}

func newAppendOnly(dataSize, codeSize int, forPerf bool) (*appendOnly, error) {
	dataSize = machcode.PagesFor(dataSize)
	pages, err := allocatePages(dataSize + codeSize)
	if err != nil {
		return nil, err
	}
	a := &appendOnly{data: pages[:dataSize], code: pages[dataSize:], pages: pages}
	if err := a.open(forPerf); err != nil {
		a.free()
		return nil, err
	}
	return a, nil
}

func (a *appendOnly) open(forPerf bool) error {
	if err := unix.Mprotect(a.data, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	if forPerf {
		return a.openMemory()
	}
	return a.openFile()
}

// openMemory maps no file, since perf consults its map only for anonymous memory. The
// process writes to that as a debugger would.
func (a *appendOnly) openMemory() (err error) {
	a.file, err = os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	a.origin = int64(raw.Start(a.code))
	return unix.Mprotect(a.code, unix.PROT_READ|unix.PROT_EXEC)
}

func (a *appendOnly) openFile() error {
	const name = "tamarack-code"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	a.file = os.NewFile(uintptr(fd), name)
	return mapOver(a.code, fd, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED)
}

func mapOver(pages []byte, fd, protection, flags int) error {
	start := unsafe.Pointer(unsafe.SliceData(pages))
	_, err := unix.MmapPtr(fd, 0, start, uintptr(len(pages)), protection, flags|unix.MAP_FIXED)
	return err
}

func (a *appendOnly) write(offset uint32, code []byte) error {
	if _, err := a.file.WriteAt(code, a.origin+int64(offset)); err != nil {
		return err
	}
	flushCode(a.code[offset:][:len(code)])
	return flushPipelines()
}

// seal ends the writing.
func (a *appendOnly) seal() { _ = a.file.Close() } // it fails only if it is not open

func (a *appendOnly) free() {
	a.seal()
	resetPages(a.pages)
}
