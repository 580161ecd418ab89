package vfs

import (
	"io/fs"
	"strings"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// This file resolves a guest's path to a place: an open directory and one name in it.
//
// A walk starts in the base directory and takes the names of the path from left to right:
//
//   - "." is skipped.
//   - ".." removes the last name from the walk's own record of the way down from the base.
//     If there is none, the path would leave the base, and is refused.
//   - Any other name but the last is entered as a directory. Dir.Enter never follows a
//     symbolic link, so when it fails the walk reads the name as a link, and puts the
//     link's target in front of the rest of the path. An absolute target is refused,
//     unless it starts with Path.HostPath: then the walk starts over in the base.
//   - The last name is the result, unless it is a link that the caller wants followed.
//
// The invariant is that the open directory was reached from the base by entering plain
// names alone. So after ".." the walk descends again from the base. It never opens the
// host's "..", which leads outside if another process has moved the directory.
//
// The walk keeps at most one directory of its own open, however deep the path is.

// Bounds on the work that one path can cause.
const (
	MaxPath  = 4096 // bytes in a path or in the target of a link
	maxLinks = 40   // links followed
	maxSteps = 4096 // directories entered
)

// errEscape refuses a path that leads out of the directory it starts in.
const errEscape = abi.EPERM

// A place is what a path resolves to: a name in an open directory.
type place struct {
	dir           Dir
	name          string // "." if the path names dir itself
	trailingSlash bool   // the path ended in a slash
	ownsDir       bool   // dir was opened for this place, and is not the base
}

// mustBeDir reports whether the path was spelled so that it can only name a directory.
func (p *place) mustBeDir() bool { return p.trailingSlash || p.name == "." }

// release closes the directory, unless it is the base.
func (p *place) release() {
	if p.ownsDir {
		_ = p.dir.Close() // nothing was written through it
		p.ownsDir = false
	}
}

// A lookupMode says how to treat the last name of a path.
type lookupMode int

const (
	// lookupEntry stops at the name, which a call will create, remove or rename.
	lookupEntry lookupMode = iota
	// lookupNoFollow stops at a link, unless a slash after it asks for a directory.
	lookupNoFollow
	// lookupFollow goes on to the target of a link.
	lookupFollow
)

// A walk is the state of one resolution.
type walk struct {
	place    // the open directory and, at the end, the result
	base     Dir
	hostPath string // see Path.HostPath
	mode     lookupMode

	names []string // the way from base to the current directory
	// opened is how many of names lead to the open directory. It is less than
	// len(names) only between a ".." and the next call of reopen.
	opened int

	links int // links followed
	steps int // directories entered
}

// resolve returns the place of p beneath its base. The caller must release it.
func (p Path) resolve(mode lookupMode) (place, error) {
	if err := checkPath(p.Name); err != nil {
		return place{}, err
	}
	w := walk{place: place{dir: p.Base}, base: p.Base, hostPath: p.HostPath, mode: mode}
	path := w.enterPrefix(p.Name)
	for path != "" {
		rest, err := w.step(path)
		if err != nil {
			w.release()
			return place{}, err
		}
		path = rest
	}
	return w.place, nil
}

// step handles the first name of path. It returns the path that remains to be
// resolved, which is empty once the walk has arrived.
func (w *walk) step(path string) (string, error) {
	name, rest, slash := strings.Cut(path, "/")
	rest = strings.TrimLeft(rest, "/")
	trailingSlash := slash && rest == ""
	if trailingSlash && w.mode != lookupEntry {
		rest = "." // as in POSIX, looking up "a/" is looking up "a/."
	}
	if name == ".." {
		if err := w.ascend(); err != nil {
			return "", err
		}
		name = "."
	}
	if name == "." && rest != "" {
		return rest, nil
	}
	if err := w.reopen(); err != nil {
		return "", err
	}
	if rest == "" {
		return w.arrive(name, trailingSlash)
	}
	return w.descend(name, rest)
}

// descend is the step for a name that is followed by more.
func (w *walk) descend(name, rest string) (string, error) {
	enterErr := w.enter(name)
	if enterErr == nil {
		w.names = append(w.names, name)
		return rest, nil
	}
	target, err := w.dir.Readlink(name)
	if err != nil {
		return "", enterErr // it is not a link either
	}
	target, err = w.admitLink(target)
	if err != nil {
		return "", err
	}
	return target + "/" + rest, nil
}

// arrive is the step for the last name, which need not exist.
func (w *walk) arrive(name string, trailingSlash bool) (string, error) {
	w.name = name
	w.trailingSlash = trailingSlash
	if w.mode != lookupFollow || name == "." {
		return "", nil
	}
	target, err := w.dir.Readlink(name)
	if err != nil {
		return "", nil // it is not a link
	}
	return w.admitLink(target)
}

// admitLink counts a link that is about to be followed, and checks its target. It
// returns the path that leads there from the current directory.
func (w *walk) admitLink(target string) (string, error) {
	w.links++
	if w.links > maxLinks {
		return "", abi.ELOOP
	}
	if w.hostPath != "" && strings.HasPrefix(target+"/", w.hostPath) {
		w.returnTo(0)
		target = "./" + target[len(w.hostPath)-1:]
	}
	return target, checkPath(target)
}

// enter replaces the open directory with one of its subdirectories.
func (w *walk) enter(name string) error {
	w.steps++
	if w.steps > maxSteps {
		return abi.ENAMETOOLONG
	}
	dir, err := w.dir.Enter(name)
	if err != nil {
		return err
	}
	w.release()
	w.dir = dir
	w.ownsDir = true
	w.opened++
	return nil
}

// ascend moves to the parent of the current directory.
func (w *walk) ascend() error {
	if len(w.names) == 0 {
		return errEscape
	}
	w.returnTo(len(w.names) - 1)
	return nil
}

// returnTo moves up to the directory that is depth names below the base. Opening that is
// left to reopen, so that a run of ".." costs one descent.
func (w *walk) returnTo(depth int) {
	w.names = w.names[:depth]
	w.release()
	w.dir = w.base
	w.opened = 0
}

// reopen makes the current directory the open one again after a "..".
func (w *walk) reopen() error {
	for w.opened < len(w.names) {
		if err := w.enter(w.names[w.opened]); err != nil {
			return err
		}
	}
	return nil
}

// A pathEnterer is a Dir that can enter several nested directories in one system
// call. The call fails if it meets a link or would leave the Dir.
type pathEnterer interface {
	enterPath(path string) (Dir, bool)
}

// enterPrefix is a shortcut for the common path, whose names before the last are all
// plain directories. It enters those at once and returns the last name. In any other
// case it returns the path as it is, and the steps find out why.
func (w *walk) enterPrefix(path string) (rest string) {
	base, ok := w.base.(pathEnterer)
	lastSlash := strings.LastIndexByte(strings.TrimRight(path, "/"), '/')
	if !ok || lastSlash < 0 {
		return path
	}
	prefix := path[:lastSlash]
	if !strings.Contains(prefix, "/") {
		return path // a step enters one directory just as fast
	}
	if !fs.ValidPath(prefix) {
		return path // it has ".", ".." or an empty name
	}
	dir, ok := base.enterPath(prefix)
	if !ok {
		return path
	}
	w.dir = dir
	w.ownsDir = true
	w.names = strings.Split(prefix, "/")
	w.opened = len(w.names)
	return path[lastSlash+1:]
}

// checkPath refuses a path, or the target of a link, that no walk may start on.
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
