package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/wasi"

	"github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/internal/files"
)

// Mounts lists file systems in the order of their descriptors.
type Mounts []mount

type mount struct {
	fsys sys.FS
	path string // as it was given
}

// With returns a copy that has fsys at path, or nothing there if fsys is nil.
func (m Mounts) With(fsys sys.FS, path string) Mounts {
	changed := slices.Clone(m)
	i := slices.IndexFunc(m, func(earlier mount) bool { return bare(earlier.path) == bare(path) })
	switch {
	case i >= 0 && fsys == nil:
		return slices.Delete(changed, i, i+1)
	case i >= 0:
		changed[i] = mount{fsys, path}
	case fsys != nil:
		return append(changed, mount{fsys, path})
	}
	return changed
}

// bare returns a guest path without the slashes around it, and without a leading ".".
func bare(path string) string {
	path = strings.Trim(path, "/")
	for path == "." || strings.HasPrefix(path, "./") {
		path = strings.TrimLeft(path[1:], "/")
	}
	return path
}

func (m Mounts) check() error {
	for _, mount := range m {
		if hasNUL(mount.path) {
			return fmt.Errorf("guest path %q invalid: %w", mount.path, errNUL)
		}
	}
	return nil
}

// grants returns the mounts as Tamarack takes them. The guest sees each path as it was given,
// but every spelling of the root as "/".
func (m Mounts) grants() []wasi.Mount {
	grants := make([]wasi.Mount, len(m))
	for i, mount := range m {
		grants[i] = files.Mount(mount.fsys)
		grants[i].Path = mount.path
		if bare(mount.path) == "" {
			grants[i].Path = "/"
		}
	}
	return grants
}
