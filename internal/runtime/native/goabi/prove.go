package goabi

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// prove tests l against the running process, and returns the offset of a thread's id.
// It writes nothing until reading has shown that the word is the stack guard.
func (l layout) prove() (idOffset uintptr, ok bool) {
	if Current() == 0 {
		return 0, false
	}
	if !onNewGoroutine(l.provesStackGuard) {
		return 0, false
	}
	if !hasThreadIDs {
		return 0, true
	}
	return l.findThreadID()
}

// onNewGoroutine runs a test on a small stack of its own. A fault fails the test.
func onNewGoroutine(test func() bool) (passed bool) {
	var done sync.WaitGroup
	done.Go(func() {
		debug.SetPanicOnFault(true)
		defer func() { _ = recover() }()
		passed = test()
	})
	done.Wait()
	return passed
}

// A stackState is what a goroutine's record says of its stack at one moment.
type stackState struct{ low, high, guard uintptr }

func (s stackState) size() uintptr { return s.high - s.low }

// readStack returns the current goroutine's state, if that fits where its stack really is.
// A reading is spoiled if the scheduler has just poisoned the guard or moved the stack, so
// it takes several to fail.
func (l layout) readStack() (s stackState, ok bool) {
	g := uintptr(Current())
	for range 20 {
		s = stackState{loadWord(g + l.stackLow), loadWord(g + l.stackHigh), loadWord(g + l.stackGuard)}
		here := stackPointer()
		if s.low < s.guard && s.guard < here && here < s.high {
			return s, true
		}
		runPrologue()
	}
	return s, false
}

// largestFirstStack bounds the recursion, should the size that was read be nonsense.
const largestFirstStack = 64 << 20

// provesStackGuard checks that the guard follows the stack when that grows, and that a
// prologue takes the poison as a request to yield.
func (l layout) provesStackGuard() bool {
	small, ok := l.readStack()
	if !ok {
		return false
	}
	return afterStackGrows(min(small.size(), largestFirstStack), func() bool {
		large, ok := l.readStack()
		followed := large.low != small.low && large.guard-large.low == small.guard-small.low
		return ok && followed && l.provesPoison(large)
	})
}

// afterStackGrows runs a test under enough frames to have outgrown a stack.
//
//go:noinline
func afterStackGrows(bytes uintptr, test func() bool) bool {
	const leastFrame = 4 * word // the arguments, and where to return to
	if bytes < leastFrame {
		return test()
	}
	return afterStackGrows(bytes-leastFrame, test)
}

// runPrologue calls a function that is sure to compare the stack pointer with the guard.
func runPrologue() { afterStackGrows(0, func() bool { return true }) }

// provesPoison writes the guard. A runtime that does not know the poison takes it for a
// stack that is full, and enlarges that, which does no harm once.
func (l layout) provesPoison(before stackState) bool {
	guard := uintptr(Current()) + l.stackGuard
	storeWord(guard, l.poison)
	runPrologue()
	after, restored := l.readStack()
	if !restored {
		storeWord(guard, before.guard)
		return false
	}
	return after.size() <= before.size() && int(l.poison) < 0
}

// searchedWords is how much of a thread's record is searched. It is far larger than that.
const searchedWords = 64

// findThreadID looks for the thread's id, which the runtime keeps for debuggers at no fixed
// place. It asks two threads, since a small id could equal some other field of one.
func (l layout) findThreadID() (offset uintptr, ok bool) {
	var first, second uint64
	onNewGoroutine(func() bool {
		// Another field leads to the thread as well, but only while that is locked.
		if loadWord(uintptr(Current())+l.thread) == 0 {
			return false
		}
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		first = l.wordsWithThreadID()
		return onNewGoroutine(func() bool {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			second = l.wordsWithThreadID()
			return true
		})
	})
	for i := range uintptr(searchedWords) {
		if (first&second)>>i&1 != 0 {
			return i * word, true
		}
	}
	return 0, false
}

// wordsWithThreadID returns a bit for each word of the thread's record that holds its id.
// It returns none unless the record also points back to the current goroutine.
func (l layout) wordsWithThreadID() (found uint64) {
	g := uintptr(Current())
	thread := loadWord(g + l.thread)
	id := uintptr(threadID())
	pointsBack := false
	for i := range uintptr(searchedWords) {
		switch loadWord(thread + i*word) {
		case id:
			found |= 1 << i
		case g:
			pointsBack = true
		}
	}
	if !pointsBack {
		return 0
	}
	return found
}
