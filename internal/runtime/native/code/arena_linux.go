//go:build amd64 || arm64

package code

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// All guest code lies in one range of addresses, so that the signal handler knows
// it with two comparisons. No page is ever writable and executable at once.
const arenaSize = 64 << 30

// arenaStart is set once, before there is any code.
var arenaStart uintptr

var arena struct {
	sync.Mutex
	mapping *vmem.Mapping
	free    []extent // in order, and never adjacent
}

type extent struct{ start, end int }

// arenaPages are pages of the arena that hold a whole module.
type arenaPages struct {
	pages  []byte
	sealed bool
}

// hugeFrom is the size of code from which huge pages are much quicker to fill.
const hugeFrom = 4 << 20

func newArenaPages(size int) (codePages, error) {
	pages, err := allocatePages(size)
	if err != nil {
		return nil, err
	}
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		resetPages(pages)
		return nil, err
	}
	// Either advice only saves page faults.
	if size >= hugeFrom {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
	} else {
		_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE)
	}
	return &arenaPages{pages: pages}, nil
}

func (p *arenaPages) bytes() []byte { return p.pages }

func (p *arenaPages) seal() error {
	err := unix.Mprotect(p.pages, unix.PROT_READ|unix.PROT_EXEC)
	p.sealed = err == nil
	return err
}

func (p *arenaPages) free() {
	// Dropping fails in a process that locks its memory.
	if p.sealed && len(p.pages) < hugeFrom && unix.Madvise(p.pages, unix.MADV_DONTNEED) == nil {
		freePages(p.pages)
	} else {
		resetPages(p.pages)
	}
}

// Arena returns the range of addresses that all guarded code is in, and the bytes of it that are free.
func Arena() (start, end uintptr, free int, err error) {
	arena.Lock()
	defer arena.Unlock()
	if err := reserveArena(); err != nil {
		return 0, 0, 0, err
	}
	for _, e := range arena.free {
		free += e.end - e.start
	}
	return arenaStart, arenaStart + arenaSize, free, nil
}

// reserveArena does so once. It needs the arena's lock.
func reserveArena() error {
	if arena.mapping != nil {
		return nil
	}
	mapping, err := vmem.Reserve(vmem.Exactly(arenaSize))
	if err != nil {
		return err
	}
	arenaStart = raw.Start(mapping.Bytes())
	arena.mapping = mapping
	arena.free = []extent{{0, arenaSize}}
	return nil
}

func allocatePages(size int) ([]byte, error) {
	size = (size + os.Getpagesize() - 1) &^ (os.Getpagesize() - 1)
	arena.Lock()
	defer arena.Unlock()
	if err := reserveArena(); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(arena.free, func(e extent) bool { return e.end-e.start >= size })
	if i < 0 {
		return nil, vmem.ErrExhausted
	}
	start := arena.free[i].start
	arena.free[i].start += size
	if arena.free[i].start == arena.free[i].end {
		arena.free = slices.Delete(arena.free, i, i+1)
	}
	return arena.mapping.Bytes()[start : start+size : start+size], nil
}

// resetPages frees pages that may be writable, have advice or map a file. If that cannot
// be undone, they are never handed out again.
func resetPages(pages []byte) {
	if mapOver(pages, -1, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE) == nil {
		freePages(pages)
	}
}

// freePages gives back what allocatePages returned. The pages must be zeros again, and
// executable, since holes would each cost the process two of its mappings.
func freePages(pages []byte) {
	freed := extent{start: int(raw.Start(pages) - arenaStart)}
	freed.end = freed.start + len(pages)

	arena.Lock()
	defer arena.Unlock()
	// The free extents from first up to last touch it, and merge with it.
	compareEnd := func(e extent, offset int) int { return cmp.Compare(e.end, offset) }
	first, _ := slices.BinarySearchFunc(arena.free, freed.start, compareEnd)
	last := first
	for ; last < len(arena.free) && arena.free[last].start <= freed.end; last++ {
		freed = extent{min(freed.start, arena.free[last].start), max(freed.end, arena.free[last].end)}
	}
	arena.free = slices.Replace(arena.free, first, last, freed)
}
