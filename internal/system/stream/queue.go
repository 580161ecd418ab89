package stream

import "sync"

// A queue is the turn of all guests at one side of one stream. A deadline ends every
// transfer that is under way there, so they go one at a time: then stopping one guest
// does not fail another. A queue is in use only while it has members.
type queue struct {
	turn
	id      streamID
	members int // guarded by the shard
}

// A streamID names one side of a stream without keeping it alive.
type streamID uint64

// The queues are in shards, so that unrelated guests seldom meet at a lock.
var shards [64]shard

type shard struct {
	mu     sync.Mutex
	queues map[streamID]*queue
}

func (id streamID) shard() *shard { return &shards[id%streamID(len(shards))] }

func newQueue(id streamID) *queue { return &queue{id: id} }

// join returns the queue that is in use for q's stream, to be left. If there is none, that is q.
func (q *queue) join() *queue {
	s := q.id.shard()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queues == nil {
		s.queues = map[streamID]*queue{}
	}
	current := s.queues[q.id]
	if current == nil {
		current = q
		s.queues[q.id] = q
	}
	current.members++
	return current
}

func (q *queue) leave() {
	s := q.id.shard()
	s.mu.Lock()
	defer s.mu.Unlock()
	q.members--
	if q.members == 0 {
		delete(s.queues, q.id)
	}
}

// finish gives back the turn, and leaves.
func (q *queue) finish() {
	q.give()
	q.leave()
}
