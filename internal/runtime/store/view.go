package store

import (
	"errors"

	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// ErrNoView is the error of asking for a view of a memory that was not made for that.
var ErrNoView = errors.New("the memory was made without MemoryOptions.Views or an allocator")

// noView is the value of Memory.view while that must be worked out.
var noView = new([]byte)

// CurrentView returns the result of View if that is known, and else nil.
func (m *Memory) CurrentView() []byte { return *m.view.Load() }

// View returns the memory's bytes as a slice that Go's collector knows, or that the host has
// supplied. The caller holds the memory.
func (m *Memory) View() ([]byte, error) {
	m.growing.Lock()
	defer m.growing.Unlock()
	return m.makeView()
}

func (m *Memory) makeView() ([]byte, error) {
	if known := m.view.Load(); known != noView {
		return *known, nil
	}
	if !m.viewable {
		return nil, ErrNoView
	}
	length := m.length.Load()
	if length == 0 {
		return []byte{}, nil
	}
	if capacity := uint64(len(m.window)); length > capacity {
		window, err := m.mapping.View(roomToGrow(capacity, length, m.limit))
		if err != nil {
			return nil, err
		}
		if m.window != nil {
			vmem.Unload(m.window)
		}
		m.window = window
	}
	view := m.window[:length:length]
	m.view.Store(&view)
	return view, nil
}

// keepLastView precedes freeing. A memory that has been viewed stays whole in its last view.
func (m *Memory) keepLastView() {
	if m.window != nil {
		_, _ = m.View() // If that fails, there is no view any more.
	}
}
