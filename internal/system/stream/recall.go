package stream

import (
	"time"

	"github.com/tamarack/tamarack/internal/system/estate"
)

// To recall a Read is to end it with a deadline, so that what arrives later stays in
// the reader, for the host or its next guest.

// recallLimit bounds the wait for a reader that accepts a deadline and ignores it.
const recallLimit = time.Second

// enableRecall looks for the reader's deadlines. A forgotten guest's Read is recalled too.
func (f *fetcher) enableRecall(leftovers *estate.Estate) {
	holder, found := find[readDeadliner](f.reader)
	if !found {
		return
	}
	f.deadline = readDeadline(holder)
	f.queue = newQueue(identify(readSeed, holder))
	f.unqueue = make(chan struct{}, 1)
	if detached, found := estate.Detach[readDeadliner](holder); found {
		f.entry = leftovers.Add(estate.Background{Closer: recaller{f.inbox, readDeadline(detached)}})
	}
}

type recaller struct {
	box      *inbox
	deadline deadline
}

func (r recaller) Close() error {
	r.box.recallBy(r.deadline)
	return nil
}

func (f *fetcher) recall() { f.recallBy(f.deadline) }

// recallBy ends any Read that is under way, if there is a deadline to do it with.
// Bytes that the Read brings nonetheless are delivered as usual.
func (box *inbox) recallBy(d deadline) {
	box.mu.Lock()
	box.recalled = true
	place := box.place
	if place == nil { // no Read has begun, or none can be ended
		box.mu.Unlock()
		select {
		case box.unqueue <- struct{}{}:
		default:
		}
		return
	}
	returned := make(chan struct{})
	box.place, box.returned, box.excused = nil, returned, true
	box.mu.Unlock()

	defer place.finish() // so no other Read begins before the deadline is cleared
	d.expire(returned, time.After(recallLimit))
}

// queueUp returns the reader's queue once it is this Read's turn. It returns nil if
// there is no queue, or if the Read was recalled.
func (box *inbox) queueUp() *queue {
	if box.queue == nil {
		return nil
	}
	place := box.queue.join()
	granted := place.request()
	for !box.isRecalled() {
		select {
		case <-granted:
			return place
		case <-box.unqueue:
		}
	}
	place.withdraw()
	place.leave()
	return nil
}

func (box *inbox) isRecalled() bool {
	box.mu.Lock()
	defer box.mu.Unlock()
	return box.recalled
}

// excuse says whether Reads are failing for a deadline that is meant for a Write.
func (box *inbox) excuse(expired bool) {
	box.mu.Lock()
	defer box.mu.Unlock()
	box.expired = expired
	box.excused = box.excused || expired
}
