package wazero

import (
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/internal/files"
	"github.com/tetratelabs/wazero/internal/system"
)

// An FSConfig lists the mounts, which are the only files that a guest can reach. No path or
// symbolic link leads out of one.
//
// A guest path is where the guest sees a mount, and has slashes on every system. "", "." and "/"
// all mean the root. Mounting at a path again replaces the earlier mount, and keeps its place in
// the order.
//
// An FSConfig never changes. Each method returns a copy with one change. Only [NewFSConfig]
// makes one.
type FSConfig interface {
	// WithDirMount mounts a folder of the host, for reading and writing. The folder is opened
	// when the guest first uses it.
	WithDirMount(dir, guestPath string) FSConfig
	// WithReadOnlyDirMount is like WithDirMount, but refuses every change.
	WithReadOnlyDirMount(dir, guestPath string) FSConfig
	// WithFSMount mounts an fs.FS. The guest cannot change its tree, but can write to a file
	// that is an io.Writer. If the Sys of a file's fs.FileInfo is a *sys.Stat_t, the guest sees that.
	WithFSMount(fs fs.FS, guestPath string) FSConfig
}

type fsConfig struct{ mounts system.Mounts }

// NewFSConfig returns an FSConfig with no mounts.
func NewFSConfig() FSConfig { return new(fsConfig) }

func (c *fsConfig) WithDirMount(dir, guestPath string) FSConfig {
	return c.WithSysFSMount(files.DirFS(dir), guestPath)
}

func (c *fsConfig) WithReadOnlyDirMount(dir, guestPath string) FSConfig {
	return c.WithSysFSMount(&files.ReadFS{FS: files.DirFS(dir)}, guestPath)
}

func (c *fsConfig) WithFSMount(fsys fs.FS, guestPath string) FSConfig {
	if fsys == nil {
		return c.WithSysFSMount(nil, guestPath)
	}
	return c.WithSysFSMount(&files.AdaptFS{FS: fsys}, guestPath)
}

// WithSysFSMount implements sysfs.FSConfig.
func (c *fsConfig) WithSysFSMount(fsys sys.FS, guestPath string) FSConfig {
	if _, empty := fsys.(sys.UnimplementedFS); empty {
		return c
	}
	return &fsConfig{c.mounts.With(fsys, guestPath)}
}
