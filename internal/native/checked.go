package native

import (
	"runtime"
	"slices"

	"github.com/tamarack/tamarack/internal/backend/codegen"
	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/sys"
)

// Checked code needs nothing of the system but executable memory. It compares the stack
// pointer with a limit, and polls the word that every Go prologue compares with: the
// goroutine's stack guard, which the scheduler poisons when it wants a turn. To
// interrupt a guest we poison it in the same way. The prologue of serve restores it.

// Supported reports whether compiled code can run here, if only with checks.
func Supported() bool {
	return slices.Contains([]string{"linux", "android", "darwin", "freebsd", "windows"}, runtime.GOOS) &&
		suitableProcessor() && sys.CanExecute()
}

// NeedsChecks reports whether only checked code can run here.
func NeedsChecks() bool { return !hasHandler || !sys.Roomy() }

// TargetFor returns Target, or what takes its place for checked code.
func TargetFor(checked bool) *codegen.Target {
	if checked {
		return checkedTarget
	}
	return Target
}

// NewCheckedMachine is NewMachine for checked code.
func NewCheckedMachine(s *store.Store) store.Machine {
	m := NewMachine(s).(*Machine)
	m.checked = true
	return m
}

// checkedMargin is the stack that is left beyond layout.StackLimit.
const checkedMargin = 3*layout.SmallFrame + stackMargin

// A goroutine is the address of the Go runtime's record of one, which is never freed.
type goroutine uintptr

// stackGuard returns the address of a field whose place Go's assemblers rely on too.
func (g goroutine) stackGuard() uintptr { return uintptr(g) + 2*word }

// preempt asks for what the scheduler may ask of any goroutine at any time, so it does
// no harm if g has turned to other work.
func (g goroutine) preempt() {
	const stackPreempt = ^uintptr(1314 - 1)
	storeWord(g.stackGuard(), stackPreempt)
}

// followGoroutine has the guest poll the current goroutine, and returns that.
func (m *Machine) followGoroutine() goroutine {
	g := currentGoroutine()
	m.store.SetChecks(store.Checks{
		StackLimit: uint64(m.limit() + checkedMargin), YieldFlag: uint64(g.stackGuard()), YieldEntry: uint64(yieldEntry()),
	})
	return g
}
