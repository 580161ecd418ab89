package stream

import (
	"time"

	"github.com/tamarack/tamarack/internal/system/estate"
)

// To recall a Read is to end it with a deadline, so that what arrives later stays in
// the reader, for the host or its next guest. The Read may be in one of two stages:
//
//   - It waits for the stream's lock. The recall sets recalled and ends the wait, and
//     the Read never begins.
//   - It holds the lock and is in the reader. The recall takes the lock over, keeps the
//     deadline in the past until the Read returns, clears it, and only then unlocks.

// recallLimit bounds the wait for a reader that accepts a deadline and ignores it.
const recallLimit = time.Second

// enableRecall looks for the reader's deadlines. A forgotten guest's Read is recalled too.
func (f *fetcher) enableRecall(leftovers *estate.Estate) {
	holder, found := findWrapped[readDeadliner](f.reader)
	if !found {
		return
	}
	f.deadline = readDeadline(holder)
	f.shared = newStreamLock(identify(readSeed, holder))
	f.abortWait = make(chan struct{}, 1)
	if detached, found := estate.Detach[readDeadliner](holder); found {
		f.entry = leftovers.Add(estate.Background{Closer: recaller{f.readState, readDeadline(detached)}})
	}
}

// A recaller recalls the Read of a forgotten guest, when its estate closes it.
type recaller struct {
	state    *readState
	deadline deadline
}

func (r recaller) Close() error {
	r.state.recallBy(r.deadline)
	return nil
}

func (f *fetcher) recall() { f.recallBy(f.deadline) }

// recallBy ends any Read that is under way, if there is a deadline to do it with.
// Bytes that the Read brings nonetheless are delivered as usual.
func (state *readState) recallBy(d deadline) {
	state.mu.Lock()
	state.recalled = true
	held := state.held
	if held == nil { // no Read has begun, or none can be ended
		state.mu.Unlock()
		select {
		case state.abortWait <- struct{}{}:
		default:
		}
		return
	}
	returned := make(chan struct{})
	state.held = nil
	state.returned = returned
	state.ignoreFailure = true
	state.mu.Unlock()

	defer held.unlockAndLeave() // so no other Read begins before the deadline is cleared
	d.expire(returned, time.After(recallLimit))
}

// awaitLock takes the stream's lock and returns it. It returns nil if the stream has
// none, or if the Read was recalled meanwhile.
func (state *readState) awaitLock() *streamLock {
	if state.shared == nil {
		return nil
	}
	lock := state.shared.join()
	granted := lock.request()
	for !state.isRecalled() {
		select {
		case <-granted:
			return lock
		case <-state.abortWait:
		}
	}
	lock.withdraw()
	lock.leave()
	return nil
}

func (state *readState) isRecalled() bool {
	state.mu.Lock()
	defer state.mu.Unlock()
	return state.recalled
}

// setWriteExpired notes whether the deadline is being kept in the past to end a Write.
// Reads that fail meanwhile are not reported to the guest.
func (state *readState) setWriteExpired(writeExpired bool) {
	state.mu.Lock()
	defer state.mu.Unlock()
	state.writeExpired = writeExpired
	state.ignoreFailure = state.ignoreFailure || writeExpired
}
