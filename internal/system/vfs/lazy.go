package vfs

import (
	"sync"
	"sync/atomic"
)

// A lazyDir is a folder of the host that is opened when it is first needed.
type lazyDir struct {
	Dir    // nil until it is open
	path   string
	mu     sync.Mutex
	isOpen atomic.Bool
}

// OpenLazily returns a folder of the host, which need not exist yet. It may be closed at any
// time, but for any other use [Opened] must have succeeded.
func OpenLazily(path string) Dir { return &lazyDir{path: path} }

// Opened returns dir, or what stands behind it if it comes from [OpenLazily]. After a failure,
// the next call tries again.
func Opened(dir Dir) (Dir, error) {
	lazy, ok := dir.(*lazyDir)
	if !ok {
		return dir, nil
	}
	if lazy.isOpen.Load() {
		return lazy.Dir, nil
	}
	return lazy.open()
}

func (d *lazyDir) open() (Dir, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.Dir != nil {
		return d.Dir, nil
	}
	dir, err := OpenHost(d.path)
	if err != nil {
		return nil, err
	}
	d.Dir = dir
	d.isOpen.Store(true)
	return dir, nil
}

func (d *lazyDir) Close() error {
	if !d.isOpen.Load() {
		return nil
	}
	return d.Dir.Close()
}
