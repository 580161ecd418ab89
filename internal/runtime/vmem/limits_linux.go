package vmem

import (
	"math"
	"math/bits"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/raw"
)

// systemLimits returns the bytes of address space and the areas that a process may map.
func systemLimits() (space, areas uint64) {
	space = min(defaultSpace(), resourceLimit(unix.RLIMIT_AS))
	// Linux maps from the top down, so any address shows how wide the space is.
	if probe, err := reserve(int(pageSize)); err == nil {
		space = min(space, 1<<bits.Len64(raw.Address(&probe[0])))
		release(probe)
	}
	areas, ok := procNumber("/proc/sys/vm/max_map_count", 0)
	if !ok {
		areas = defaultAreas
	}
	return space, areas
}

const unlimited = math.MaxUint64

func resourceLimit(resource int) uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return unlimited
	}
	return limit.Cur
}

// procNumber returns one of the numbers in a file.
func procNumber(path string, index int) (n uint64, ok bool) {
	text, err := os.ReadFile(path)
	fields := strings.Fields(string(text))
	if err != nil || index >= len(fields) {
		return 0, false
	}
	n, err = strconv.ParseUint(fields[index], 10, 64)
	return n, err == nil
}

// The fields of /proc/self/statm that count against RLIMIT_AS and RLIMIT_DATA, in pages.
const mappedPages, dataPages = 0, 5

// leastGoRoom is what Go is left under any limit. Its heap grows by 64 MiB of address space
// at a time, for which it maps twice as much for a moment.
const leastGoRoom = 256 << 20

// leftUnder returns what we may still take under a limit. Go gets an eighth of that on top
// of what it has now.
func leftUnder(limit uint64, usage int) uint64 {
	if limit == unlimited {
		return unlimited
	}
	used := limit / 2 // a guess, for where /proc is missing
	if pages, ok := procNumber("/proc/self/statm", usage); ok {
		used = pages * pageSize
	}
	goRoom := max(limit/8, min(leastGoRoom, limit/4))
	return limit - min(limit, used+goRoom)
}

// limitsData spares growing memories a system call. Each new mapping brings it up to date.
var limitsData atomic.Bool

// spaceLeft returns the address space that `ulimit -v` leaves us.
func spaceLeft() uint64 {
	limitsData.Store(resourceLimit(unix.RLIMIT_DATA) != unlimited)
	return leftUnder(resourceLimit(unix.RLIMIT_AS), mappedPages)
}

// dataLeft returns the writable memory that `ulimit -d` leaves us.
func dataLeft() uint64 {
	if !limitsData.Load() {
		return unlimited
	}
	return leftUnder(resourceLimit(unix.RLIMIT_DATA), dataPages)
}
