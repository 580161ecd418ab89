package store

import (
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// ErrNoView is the error of asking for a view of a memory that was not made for that.
var ErrNoView = errors.New("the memory was made without MemoryOptions.Views or an allocator")

// noView is the value of Memory.view until somebody asks for one. From then on that is kept current.
var noView = new([]byte)

// CurrentView returns the result of View if that has been called, or the memory is supplied, and else nil.
func (m *Memory) CurrentView() []byte { return *m.view.Load() }

// View returns the memory's bytes as a slice that Go's collector knows, or that the host has
// supplied. The caller holds the memory.
func (m *Memory) View() ([]byte, error) {
	m.growing.Lock()
	defer m.growing.Unlock()
	if m.isViewed() {
		return m.CurrentView(), nil
	}
	if !m.viewable {
		return nil, ErrNoView
	}
	length := m.length.Load()
	if err := m.widenWindow(length); err != nil {
		return nil, err
	}
	m.publishView(length)
	return m.CurrentView(), nil
}

func (m *Memory) isViewed() bool { return m.view.Load() != noView }

// widenWindow makes room for a view of a length. It needs the lock growing.
func (m *Memory) widenWindow(length uint64) error {
	capacity := uint64(len(m.window))
	if length <= capacity {
		return nil
	}
	window, err := m.mapping.View(roomToGrow(capacity, length, m.limit))
	if err != nil {
		return err
	}
	if m.window != nil {
		vmem.Unload(m.window)
	}
	m.window = window
	return nil
}

// publishView follows widenWindow.
func (m *Memory) publishView(length uint64) {
	view := []byte{}
	if length != 0 {
		view = m.window[:length:length]
	}
	m.view.Store(&view)
}
