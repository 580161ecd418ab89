package stream

import "sync"

// A streamLock lets one guest at a time read, or write, a stream that several share. A
// deadline ends every transfer that is under way on the stream, so without the lock,
// stopping one guest would fail the transfer of another.
//
// Guests find each other's lock in a global table, by the stream's id. A lock is in the
// table only while it has members, which hold it or wait for it.
type streamLock struct {
	fairLock
	id      streamID
	members int // guarded by the shard
}

// A streamID names one side of a stream without keeping it alive.
type streamID uint64

// The table is split into shards, so that unrelated guests seldom contend for a mutex.
var shards [64]shard

type shard struct {
	mu    sync.Mutex
	locks map[streamID]*streamLock
}

func (id streamID) shard() *shard { return &shards[id%streamID(len(shards))] }

func newStreamLock(id streamID) *streamLock { return &streamLock{id: id} }

// join becomes a member of the lock that the table has for l's stream, and returns it.
// If the table has none, l becomes that lock. The caller must leave it.
func (l *streamLock) join() *streamLock {
	s := l.id.shard()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks == nil {
		s.locks = map[streamID]*streamLock{}
	}
	current := s.locks[l.id]
	if current == nil {
		current = l
		s.locks[l.id] = l
	}
	current.members++
	return current
}

func (l *streamLock) leave() {
	s := l.id.shard()
	s.mu.Lock()
	defer s.mu.Unlock()
	l.members--
	if l.members == 0 {
		delete(s.locks, l.id)
	}
}

// unlockAndLeave ends the use of a lock that was joined and taken.
func (l *streamLock) unlockAndLeave() {
	l.unlock()
	l.leave()
}
