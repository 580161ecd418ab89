//go:build amd64 || arm64

package vmem

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// canAlias tries all that a view takes. An emulator or a strict policy on overcommitting may refuse.
var canAlias = sync.OnceValue(func() bool {
	largest := uint64(4 << 30)
	pages, err := reserve(int(largest + pageSize))
	if err != nil {
		return false
	}
	defer release(pages)
	shared, view := pages[:largest], pages[largest:]
	if share(shared) != nil || commit(shared[:pageSize]) != nil || alias(shared, view) != nil {
		return false
	}
	shared[0] = 1
	return view[0] == 1
})

// mapAt makes a system call that returns an address. The functions of package unix would turn
// that into a pointer, which the race detector refuses if it is in Go's heap.
func mapAt(call, a, b, c, d, e uintptr) error {
	_, _, errno := unix.Syscall6(call, a, b, c, d, e, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func replace(pages []byte, protection, flags uintptr) error {
	const noFile = ^uintptr(0)
	return mapAt(unix.SYS_MMAP, raw.Start(pages), uintptr(len(pages)), protection, flags|unix.MAP_ANON|unix.MAP_FIXED, noFile)
}

// share replaces reserved pages with shared memory, which is not accessible yet.
func share(pages []byte) error { return replace(pages, unix.PROT_NONE, unix.MAP_SHARED|noReserve) }

// alias maps the start of shared memory over view. All of that gets the protection of the first page.
func alias(shared, view []byte) error {
	const mapAgain = 0 // as the old size
	const flags = unix.MREMAP_MAYMOVE | unix.MREMAP_FIXED
	return mapAt(unix.SYS_MREMAP, raw.Start(shared), mapAgain, uintptr(len(view)), flags, raw.Start(view))
}

func allowView(view []byte) error { return unix.Mprotect(view, unix.PROT_READ|unix.PROT_WRITE) }

// unalias gives a part of Go's heap ordinary pages again.
func unalias(view []byte) error {
	if err := replace(view, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE); err != nil {
		return err
	}
	nameAsHeap(view)
	return nil
}

var (
	heapName       = []byte(" Go: heap\x00")
	areasLackNames atomic.Bool // in this kernel
)

// nameAsHeap gives pages the name that Go gives its heap, so that the kernel can merge their
// area with its neighbours again.
func nameAsHeap(pages []byte) {
	if areasLackNames.Load() {
		return
	}
	err := unix.Prctl(unix.PR_SET_VMA, unix.PR_SET_VMA_ANON_NAME, raw.Start(pages), uintptr(len(pages)), raw.Start(heapName))
	if errors.Is(err, unix.EINVAL) {
		areasLackNames.Store(true)
	}
}

// Unload takes the pages of a view out of the process's resident size, where they would count a
// second time. They keep their content. It is only advice.
func Unload(view []byte) { _ = unix.Madvise(view, unix.MADV_DONTNEED) }

func discardShared(pages []byte) error { return unix.Madvise(pages, unix.MADV_REMOVE) }

// eachResidence shows visit each run of pages that are all in memory, or are all not.
func eachResidence(pages []byte, visit func(pages []byte, resident bool) error) error {
	if len(pages) == 0 {
		return nil
	}
	states := make([]byte, len(pages)/int(pageSize))
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, raw.Start(pages), uintptr(len(pages)), uintptr(unsafe.Pointer(&states[0])))
	if errno != 0 {
		return errno
	}
	for len(states) > 0 {
		resident := states[0]&1 != 0
		count := slices.IndexFunc(states, func(state byte) bool { return state&1 != states[0]&1 })
		if count < 0 {
			count = len(states)
		}
		size := count * int(pageSize)
		if err := visit(pages[:size], resident); err != nil {
			return err
		}
		pages, states = pages[size:], states[count:]
	}
	return nil
}
