package vfs

import (
	"io/fs"
	"strings"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// Bounds on the work that one path can cause.
const (
	MaxPath  = 4096 // bytes in a path or in the target of a link
	maxLinks = 40   // links followed
	maxSteps = 4096 // directories entered
)

// errEscape refuses a path that leads out of the directory it starts in.
const errEscape = abi.EPERM

// A place is a name in an open directory: what a path comes to.
type place struct {
	dir   Dir
	name  string
	slash bool // the path ended in one
	owned bool // dir was opened for this place
}

func (p *place) release() {
	if p.owned {
		_ = p.dir.Close() // nothing was written through it
		p.owned = false
	}
}

// An ending says what to do with the last name of a path.
type ending int

const (
	// entry stops at the name, which a call will create, remove or rename.
	entry ending = iota
	// noFollow stops at a link, unless a slash after it asks for a directory.
	noFollow
	// follow goes on through a link.
	follow
)

// A walk holds one directory open at a time. It returns to a parent by
// descending again from the base, never through the host's "..", which leads
// elsewhere if the directory was moved.
type walk struct {
	place
	base    Dir
	names   []string // the way from base to where the walk stands
	entered int      // how many of names lead to dir
	links   int
	steps   int
}

// resolve returns the place of path beneath base, to be released.
func resolve(base Dir, path string, end ending) (place, error) {
	w := walk{place: place{dir: base}, base: base}
	if err := w.run(path, end); err != nil {
		w.release()
		return place{}, err
	}
	return w.place, nil
}

func (w *walk) run(path string, end ending) error {
	if err := checkPath(path); err != nil {
		return err
	}
	path = w.leap(path)
	for {
		name, rest, slash := strings.Cut(path, "/")
		rest = strings.TrimLeft(rest, "/")
		if slash && rest == "" && end != entry {
			rest = "."
		}
		if name == ".." {
			if err := w.ascend(); err != nil {
				return err
			}
			name = "."
		}
		if name == "." && rest != "" {
			path = rest
			continue
		}
		if err := w.catchUp(); err != nil {
			return err
		}

		var failure error
		if rest == "" {
			if w.name, w.slash = name, slash; end != follow || name == "." {
				return nil
			}
		} else if failure = w.enter(name); failure == nil {
			w.names = append(w.names, name)
			path = rest
			continue
		}

		target, err := w.dir.Readlink(name)
		if err != nil {
			return failure // not a link
		}
		if w.links++; w.links > maxLinks {
			return abi.ELOOP
		}
		if err := checkPath(target); err != nil {
			return err
		}
		if path = target; rest != "" {
			path += "/" + rest
		}
	}
}

// A leaper is a Dir that can enter several directories in one system call,
// which fails on meeting a link or on leaving the Dir.
type leaper interface {
	leap(path string) (Dir, bool)
}

// leap enters the directories that begin path, if the base has a quick way to,
// and returns what is left. Whatever is unusual is left to the walk.
func (w *walk) leap(path string) (rest string) {
	base, ok := w.base.(leaper)
	end := strings.LastIndexByte(strings.TrimRight(path, "/"), '/')
	if !ok || end < 0 || !fs.ValidPath(path[:end]) || !strings.Contains(path[:end], "/") {
		return path
	}
	dir, ok := base.leap(path[:end])
	if !ok {
		return path
	}
	w.dir, w.owned = dir, true
	w.names = strings.Split(path[:end], "/")
	w.entered = len(w.names)
	return path[end+1:]
}

func (w *walk) enter(name string) error {
	if w.steps++; w.steps > maxSteps {
		return abi.ENAMETOOLONG
	}
	dir, err := w.dir.Enter(name)
	if err != nil {
		return err
	}
	w.release()
	w.dir, w.owned = dir, true
	w.entered++
	return nil
}

func (w *walk) ascend() error {
	if len(w.names) == 0 {
		return errEscape
	}
	w.names = w.names[:len(w.names)-1]
	w.release()
	w.dir, w.entered = w.base, 0
	return nil
}

// catchUp opens the directory where the walk stands.
func (w *walk) catchUp() error {
	for w.entered < len(w.names) {
		if err := w.enter(w.names[w.entered]); err != nil {
			return err
		}
	}
	return nil
}

func checkPath(path string) error {
	switch {
	case path == "":
		return abi.ENOENT
	case len(path) > MaxPath:
		return abi.ENAMETOOLONG
	case strings.IndexByte(path, 0) >= 0:
		return abi.EINVAL
	case path[0] == '/':
		return errEscape
	}
	return nil
}
