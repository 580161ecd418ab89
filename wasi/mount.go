package wasi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/system/preview1"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A Mount shows a host folder or a file system to the guest. Set exactly one of Dir, FS and
// Writable. The guest cannot reach outside a mount by any path, symbolic link or rename.
type Mount struct {
	// Path is where the guest sees the mount, such as "/data" or ".". If it is
	// empty, the guest sees Dir under its own name, and a file system at "/".
	Path string
	// Dir is a folder of the host.
	Dir string
	// FS is a file system, which is always read-only. If it has symbolic
	// links, it must report them through [fs.ReadLinkFS], as [os.DirFS] does.
	FS fs.FS
	// Writable is a file system that the guest may change.
	Writable WritableFS
	// ReadOnly refuses every change to Dir or Writable.
	ReadOnly bool
	// Lazy puts off opening Dir, or the folder of an [os.DirFS], until the guest uses it.
	// The folder need not exist before. While it cannot be opened, the guest's calls fail.
	Lazy bool
	// Private creates the guest's files with mode 0600 and its directories with 0700, in
	// place of 0666 and 0777. The host's umask applies to either.
	Private bool
}

func (c Config) grantMounts(process *preview1.Process) error {
	// rules has an entry for each mount so far.
	rules := make([]*preview1.Mount, 0, 4)
	for i, mount := range c.Mounts {
		name := cmp.Or(mount.Path, filepath.ToSlash(mount.Dir), "/")
		first := c.firstOfItsKind(i)
		if first == i {
			rules = append(rules, mount.rules(c.Lenient))
		} else {
			rules = append(rules, rules[first])
		}
		// Counting down keeps the device numbers clear of the host's.
		dir, err := mount.open(^uint64(first))
		if err == nil {
			err = process.Mount(name, dir, rules[i])
		}
		if err != nil {
			return fmt.Errorf("cannot mount %q: %w", name, err)
		}
	}
	return nil
}

// firstOfItsKind returns the index of the first mount that counts as one with mount i.
func (c Config) firstOfItsKind(i int) int {
	if earlier := slices.IndexFunc(c.Mounts[:i], c.Mounts[i].isSame); earlier >= 0 && c.Lenient {
		return earlier
	}
	return i
}

// isSame reports whether two mounts grant the same folder or WritableFS, in the same way.
func (m Mount) isSame(other Mount) bool {
	if m.ReadOnly != other.ReadOnly || m.Private != other.Private || m.Dir != other.Dir {
		return false
	}
	if m.Writable == nil {
		return m.Dir != ""
	}
	return reflect.ValueOf(m.Writable).Comparable() && m.Writable == other.Writable
}

// folder returns the folder of the host that m shows, or "".
func (m Mount) folder() string {
	folder, _ := vfs.FolderOf(m.FS)
	return cmp.Or(m.Dir, folder)
}

func (m Mount) rules(lenient bool) *preview1.Mount {
	rules := &preview1.Mount{
		ReadOnly:    m.ReadOnly || m.FS != nil,
		RefusesLate: lenient && m.FS != nil && !m.ReadOnly,
		FilesDecide: lenient && m.Writable != nil,
		Private:     m.Private,
		TakesTurns:  m.Writable != nil,
	}
	if lenient && m.folder() != "" {
		// If the working directory is gone, so is the folder.
		if absolute, err := filepath.Abs(m.folder()); err == nil {
			rules.HostPath = strings.TrimSuffix(filepath.ToSlash(absolute), "/") + "/"
		}
	}
	return rules
}

// open returns the top of the mount. The files of a file system report the given device.
func (m Mount) open(device uint64) (vfs.Dir, error) {
	switch {
	case hasNUL(m.Path):
		return nil, errors.New("the path contains a NUL byte")
	case countTrue(m.Dir != "", m.FS != nil, m.Writable != nil) != 1:
		return nil, errors.New("exactly one of Dir, FS and Writable must be set")
	case m.Writable != nil:
		return openWritable(m.Writable, device), nil
	case m.Lazy && m.folder() != "":
		return vfs.OpenLazily(m.folder()), nil
	case m.FS != nil:
		return vfs.OpenFS(m.FS, device)
	}
	return vfs.OpenHost(m.Dir)
}

func countTrue(conditions ...bool) (count int) {
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}
