package fiber

import (
	"os"
	"runtime"
	"unsafe"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A guest stack lies in a region that is aligned to its size. From the lowest address up
// that holds a guard, the stack itself, any part that a smaller stack leaves unused, and
// the control block. So a stack pointer is all it takes to find that, or the room that is left.
const (
	regionSize  = layout.StackRegion
	guardSize   = 4 * machcode.ProbeInterval
	controlSize = 1024
	// A guest this close to the guard cannot be suspended or entered again, and
	// counts as having overflowed.
	stackMargin = 2048
	// checkedMargin is the stack that is left below layout.StackFloor.
	checkedMargin = 3*layout.SmallFrame + stackMargin
	word          = 8
	stackAlign    = 16 // on entry
)

type stack struct {
	*control
	top     uintptr // the stack pointer when it is empty
	bottom  uintptr // the lowest address that may be used
	region  []byte
	allowed uintptr // the offset in the region up to which the stack's pages are accessible
	mapping *vmem.Mapping
	aged    bool // see ageIdleStacks
}

// Windows charges a process for accessible pages whether or not they are touched. Other
// systems are better served by a region that stays in one piece.
const allowsOnlyWhatIsNeeded = runtime.GOOS == "windows"

func newStack() (*stack, error) {
	mapping, err := vmem.Reserve(vmem.Request{Least: 2 * regionSize, Most: 2 * regionSize, Urgent: true})
	if err != nil {
		return nil, err
	}
	// The padding after the region is treated as part of it, which keeps the mapping in two areas.
	toAlignment := -raw.Start(mapping.Bytes()) & (regionSize - 1)
	padded := mapping.Bytes()[toAlignment:]
	s := &stack{region: padded[:regionSize], mapping: mapping, allowed: regionSize}
	accessible := padded[guardSize:]
	if allowsOnlyWhatIsNeeded {
		s.allowed = checkedBottom()
		accessible = s.region[regionSize-os.Getpagesize():]
	}
	if err := vmem.Allow(accessible); err != nil {
		mapping.Release()
		return nil, err
	}
	vmem.AvoidHugePages(mapping.Bytes()) // most stacks use a page or two
	s.control = (*control)(unsafe.Pointer(&s.region[regionSize-controlSize]))
	s.stubs = stubs
	return s, nil
}

// checkedBottom returns the offset in a region below which checked code never gets. A page
// is more than checkedMargin.
func checkedBottom() uintptr { return layout.StackFloor - uintptr(os.Getpagesize()) }

// resize gives an idle stack about size bytes, for checked code or for guarded.
func (s *stack) resize(size uint64, checked bool) error {
	floor, bottom := uintptr(guardSize), uintptr(guardSize)
	if checked {
		floor = layout.StackFloor
		bottom = checkedBottom()
	}
	s.bottom = raw.Start(s.region) + bottom
	pageMask := uintptr(os.Getpagesize() - 1)
	end := min(regionSize, (floor+uintptr(size)+pageMask)&^pageMask)
	if end > s.allowed {
		if err := vmem.Allow(s.region[s.allowed:end]); err != nil {
			return err
		}
		s.allowed = end
	}
	s.top = raw.Start(s.region) + end - controlSize
	return nil
}

// limit returns the lowest address that may be used.
func (s *stack) limit() uintptr { return s.bottom }

// setYieldFlag tells checked code the address of the word that it polls.
func (s *stack) setYieldFlag(address uintptr) {
	*s.word(raw.Start(s.region) + layout.YieldFlag) = uint64(address)
}

// holds reports whether a word of the stack is at address.
func (s *stack) holds(address uintptr) bool { return address >= s.limit() && address < s.top }

// word returns the stack's content at an address.
func (s *stack) word(address uintptr) *uint64 {
	return (*uint64)(unsafe.Pointer(&s.region[address-raw.Start(s.region)]))
}
