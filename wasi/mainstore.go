package wasi

import (
	"slices"
	"weak"

	"github.com/tamarack/tamarack"
)

// A mainStore is a store in which the host calls a guest that can spawn threads. The
// threads refer to it weakly, so that they do not keep a forgotten guest alive.
type mainStore struct {
	store  weak.Pointer[tamarack.Store]
	closed <-chan struct{}
}

func newMainStore(store *tamarack.Store) mainStore {
	return mainStore{weak.Make(store), store.Closed()}
}

func (m mainStore) isClosed() bool {
	select {
	case <-m.closed:
		return true
	default:
		return false
	}
}

func (m mainStore) close() {
	if store := m.store.Value(); store != nil {
		store.Close()
	}
}

// addMain names a further main store. It reports false if closing the earlier ones has ended
// the group. A group that a trap or an exit has ended still takes it, and spawns nothing.
func (t *threadGroup) addMain(store *tamarack.Store) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropClosedMains()
	if t.deserted {
		return false
	}
	t.mains = append(t.mains, newMainStore(store))
	return true
}

// dropClosedMains ends the group if that leaves none. The caller holds mu.
func (t *threadGroup) dropClosedMains() {
	t.mains = slices.DeleteFunc(t.mains, mainStore.isClosed)
	if len(t.mains) == 0 && t.ctx.Err() == nil {
		t.deserted = true
		t.cancel()
	}
}

// watchMains waits for the main stores to be closed, and then ends the group. It runs only
// while the group has threads.
func (t *threadGroup) watchMains() {
	for {
		closed := t.nextToWatch()
		if closed == nil {
			return
		}
		select {
		case <-closed:
		case <-t.idle:
		}
	}
}

// nextToWatch returns the channel of a main store that is open, or nil if the watch is over.
func (t *threadGroup) nextToWatch() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropClosedMains()
	t.watching = len(t.running) > 0 && len(t.mains) > 0
	if !t.watching {
		return nil
	}
	return t.mains[0].closed
}
