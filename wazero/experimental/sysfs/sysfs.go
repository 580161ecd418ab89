// Package sysfs mounts file systems that a guest can write to, and has some to start from.
package sysfs

import (
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/internal/files"
)

// FSConfig is implemented by every [wazero.FSConfig]:
//
//	config := wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(root, "/")
type FSConfig interface {
	// WithSysFSMount mounts a file system, as the methods of [wazero.FSConfig] do. A nil one
	// removes the mount at that path.
	WithSysFSMount(fs sys.FS, guestPath string) wazero.FSConfig
}

// DirFS returns the file system beneath a folder of the host. A guest cannot leave it, but
// your own calls of its methods can, by ".." or a symbolic link.
func DirFS(dir string) sys.FS { return files.DirFS(dir) }

// An AdaptFS is the fs.FS in its field FS, as a [sys.FS]. Its tree cannot be changed, but a
// file can be written if it has the methods for that.
type AdaptFS = files.AdaptFS

// A ReadFS refuses every change to the [sys.FS] that it embeds.
type ReadFS = files.ReadFS
