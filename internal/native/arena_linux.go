//go:build amd64 || arm64

package native

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/sys"
)

// All guest code lies in one range of addresses, so that the signal handler knows
// it with two comparisons. No page is ever writable and executable at once.
const arenaSize = 64 << 30

// arenaStart and arenaEnd are set once, before there is any code.
var arenaStart, arenaEnd uintptr

var arena struct {
	sync.Mutex
	mapping *sys.Mapping
	free    []extent // in order, and never adjacent
}

type extent struct{ start, end int }

// install returns an executable copy of code.
func install(code []byte) ([]byte, error) {
	pages, err := allocatePages(len(code))
	if err != nil {
		return nil, err
	}
	if err = unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err == nil {
		_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) // only saves page faults
		copy(pages, code)
		err = unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
	}
	if err != nil {
		uninstall(pages)
		return nil, err
	}
	flushCode(pages[:len(code)])
	return pages[:len(code)], nil
}

func allocatePages(size int) ([]byte, error) {
	size = (size + os.Getpagesize() - 1) &^ (os.Getpagesize() - 1)
	arena.Lock()
	defer arena.Unlock()
	if arena.mapping == nil {
		mapping, err := sys.Reserve(arenaSize, arenaSize)
		if err != nil {
			return nil, err
		}
		arenaStart = addressOf(mapping.Bytes())
		arenaEnd = arenaStart + arenaSize
		if err := handleSignals(); err != nil {
			return nil, err
		}
		arena.mapping, arena.free = mapping, []extent{{0, arenaSize}}
	}
	i := slices.IndexFunc(arena.free, func(e extent) bool { return e.end-e.start >= size })
	if i < 0 {
		return nil, sys.ErrExhausted
	}
	start := arena.free[i].start
	if arena.free[i].start += size; arena.free[i].start == arena.free[i].end {
		arena.free = slices.Delete(arena.free, i, i+1)
	}
	return arena.mapping.Bytes()[start : start+size : start+size], nil
}

// uninstall frees what install returned. The pages become zeros but stay
// executable, since holes would each cost the process two of its mappings.
func uninstall(code []byte) {
	pages := code[:cap(code)]
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // at worst they stay resident
	freed := extent{start: int(addressOf(pages) - arenaStart)}
	freed.end = freed.start + len(pages)

	arena.Lock()
	defer arena.Unlock()
	first, _ := slices.BinarySearchFunc(arena.free, freed.start, func(e extent, start int) int { return cmp.Compare(e.end, start) })
	last := first
	for ; last < len(arena.free) && arena.free[last].start <= freed.end; last++ {
		freed = extent{min(freed.start, arena.free[last].start), max(freed.end, arena.free[last].end)}
	}
	arena.free = slices.Replace(arena.free, first, last, freed)
}
