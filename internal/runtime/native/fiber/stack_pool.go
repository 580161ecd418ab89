package fiber

import (
	"slices"
	"sync"
	"time"
)

// idleStacks spares short-lived stores the system calls.
var idleStacks struct {
	sync.Mutex
	list  []*stack
	aging bool // a timer is set
}

const (
	maxIdleStacks = 64
	// idleStackPeriod is half of the longest time for which a stack waits.
	idleStackPeriod = 5 * time.Second
	// shallowStack is how much of a stack may have been used for it to be kept.
	shallowStack = 64 << 10
)

// takeStack returns a stack of about the given size.
func takeStack(size uint64, checked bool) (*stack, error) {
	s, err := anyStack()
	if err != nil {
		return nil, err
	}
	if err := s.resize(size, checked); err != nil {
		s.mapping.Release()
		return nil, err
	}
	return s, nil
}

func anyStack() (*stack, error) {
	idleStacks.Lock()
	last := len(idleStacks.list) - 1
	if last < 0 {
		idleStacks.Unlock()
		return newStack()
	}
	s := idleStacks.list[last]
	idleStacks.list[last] = nil
	idleStacks.list = idleStacks.list[:last]
	idleStacks.Unlock()
	return s, nil
}

// release ends the use of a stack.
func (s *stack) release() {
	if s.wasDeep() || !s.keep() {
		s.mapping.Release()
	}
}

// wasDeep looks for traces of frames just below the shallow part. A large frame may have
// skipped them; its pages are then kept until the stack has aged.
func (s *stack) wasDeep() bool {
	const window = 1024
	end := s.top - shallowStack
	for at := max(s.limit(), end-window); at < end; at += word {
		if *s.word(at) != 0 {
			return true
		}
	}
	return false
}

func (s *stack) keep() (kept bool) {
	idleStacks.Lock()
	defer idleStacks.Unlock()
	if len(idleStacks.list) == maxIdleStacks {
		return false
	}
	s.aged = false
	idleStacks.list = append(idleStacks.list, s)
	if !idleStacks.aging {
		idleStacks.aging = true
		time.AfterFunc(idleStackPeriod, ageIdleStacks)
	}
	return true
}

// ageIdleStacks unmaps the stacks that have waited since its last call.
func ageIdleStacks() {
	idleStacks.Lock()
	defer idleStacks.Unlock()
	idleStacks.list = slices.DeleteFunc(idleStacks.list, func(s *stack) bool {
		if s.aged {
			s.mapping.Release()
			return true
		}
		s.aged = true
		return false
	})
	idleStacks.aging = len(idleStacks.list) > 0
	if idleStacks.aging {
		time.AfterFunc(idleStackPeriod, ageIdleStacks)
	}
}
